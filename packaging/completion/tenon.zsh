#compdef tenon
# Commands and options are read from tenon's help, so they match any version.

local tenon=${~words[1]} line action
local -a specs match mbegin mend

if ((CURRENT == 2)); then
    for line in ${(f)"$($tenon --help 2>/dev/null)"}; do
        [[ $line =~ '^  ([a-z]+) +(.*)' ]] && specs+=("$match[1]:$match[2]")
    done
    specs+=('--help:Print the help' '--version:Print the version')
    _describe command specs
    return
fi

shift words
((CURRENT--))
for line in ${(f)"$($tenon $words[1] --help 2>/dev/null)"}; do
    if [[ $line =~ '^  (--[a-z-]+) ([A-Z][^ ]*) +(.*)' ]]; then
        case $match[2] in
        FILE*) action=_files ;;
        DIR) action='_files -/' ;;
        *) action=' ' ;;
        esac
        specs+=("*$match[1]=[${match[3]//\]/\\]}]:$match[2]:$action")
    elif [[ $line =~ '^  (--[a-z-]+) +(.*)' ]]; then
        specs+=("${match[1]}[${match[2]//\]/\\]}]")
    elif [[ $line == Usage:*FILE* ]]; then
        specs+=(':pipeline:_files -g "*.(yaml|yml|json)(-.)"')
    elif [[ $line == Usage:*DIR* ]]; then
        specs+=(':folder:_files -/')
    fi
done
_arguments $specs
