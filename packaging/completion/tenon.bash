# shellcheck shell=bash
# Completion for tenon. Commands and options are read from its help, so they match any version.

_tenon() {
    local tenon=${1/#\~/$HOME} word=$2 before=$3 help pattern choices=()

    # Bash splits --out=FILE into three words.
    [[ $word == = ]] && word=
    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}

    if ((COMP_CWORD == 1)); then
        help=$("$tenon" --help 2>/dev/null | awk '/^  [a-z]/ { print $1 }')
        choices=(-W "$help --help --version")
    else
        help=$("$tenon" "${COMP_WORDS[1]}" --help 2>/dev/null)
        pattern=$'\n'"  $before ([A-Z][^ ]*)"
        if [[ $before == --* && $help =~ $pattern ]]; then
            case ${BASH_REMATCH[1]} in
            FILE*) choices=(-f) ;;
            DIR) choices=(-d) ;;
            *) return ;;
            esac
        elif [[ $word == -* ]]; then
            choices=(-W "$(awk '/^  --/ { print $1 }' <<<"$help")")
        else
            case ${help%%$'\n'*} in
            *FILE*) choices=(-f) ;;
            *DIR*) choices=(-d) ;;
            *) return ;;
            esac
        fi
    fi
    mapfile -t COMPREPLY < <(compgen "${choices[@]}" -- "$word")
}

complete -o filenames -F _tenon tenon
