# Completion for tenon. Commands and options are read from its help, so they match any version.

complete -c tenon -f
complete -c tenon -n __fish_use_subcommand -l help -d 'Print the help'
complete -c tenon -n __fish_use_subcommand -l version -d 'Print the version'

for line in (tenon --help 2>/dev/null)
    set -l command (string match -r '^  ([a-z]+) +(.*)' -- $line); or continue
    complete -c tenon -n __fish_use_subcommand -a $command[2] -d $command[3]

    set -l within -c tenon -n "__fish_seen_subcommand_from $command[2]"
    for line in (tenon $command[2] --help)
        if set -l option (string match -r '^  --([a-z-]+) ([A-Z]\S*) +(.*)' -- $line)
            set -l value -x
            string match -q 'FILE*' $option[3]; and set value -r -F
            test $option[3] = DIR; and set value -x -a '(__fish_complete_directories)'
            complete $within -l $option[2] -d $option[4] $value
        else if set -l option (string match -r '^  --([a-z-]+) +(.*)' -- $line)
            complete $within -l $option[2] -d $option[3]
        else if string match -q 'Usage:*FILE*' -- $line
            complete $within -F
        else if string match -q 'Usage:*DIR*' -- $line
            complete $within -a '(__fish_complete_directories)'
        end
    end
end
