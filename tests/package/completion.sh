#!/usr/bin/env bash
# Usage: completion.sh SHELL FOLDER_OF_THE_PROGRAM
# Has the shell complete some command lines. Exits with 77 if that shell is not installed.
set -euo pipefail
shell=$1
PATH=$2:$PATH
scripts=$(realpath "$(dirname "$0")/../../packaging/completion")
command -v "$shell" >/dev/null || exit 77

HOME=$(mktemp -d)
trap 'rm -rf "$HOME"' EXIT
unset XDG_CONFIG_HOME XDG_DATA_HOME XDG_CACHE_HOME
cd "$HOME"
mkdir modules
touch triage.yaml model.csv

# Each prints the one word that a Tab makes of the last word of a line.
in_bash() (
    # shellcheck source=packaging/completion/tenon.bash
    source "$scripts/tenon.bash"
    read -ra COMP_WORDS <<<"$1"
    COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
    _tenon tenon "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" || true
    echo "${COMPREPLY[*]-}"
)

in_fish() {
    fish --no-config -c "source '$scripts/tenon.fish'; complete --do-complete '$1'" | cut -f 1
}

# Zsh completes only at a terminal. Control-T then saves the last word.
in_zsh() {
    cp "$scripts/tenon.zsh" _tenon
    cat >.zshrc <<'END'
fpath=(~ $fpath)
autoload compinit && compinit -u
bindkey -e
save() { print -r -- ${${(z)BUFFER}[-1]} >line; exit }
zle -N save && bindkey '^T' save
PS1='ready> '
END
    zsh -fc 'zmodload zsh/zpty
             zpty z zsh -di && zpty -r z seen "*ready>*" && zpty -wn z "$1$2" && zpty -r z' \
        - "$1" $'\t\024' >/dev/null || true
    cat line && rm line
}

expect() {
    local got
    got=$("in_$shell" "$1")
    [[ ${got%[/=]} == "$2" ]] || { echo "$shell completes '$1' to '$got', not to '$2'" && exit 1; }
}

expect 'tenon bat' batch
expect 'tenon --vers' --version
expect 'tenon run tri' triage.yaml
expect 'tenon run triage.yaml --repo' --report
expect 'tenon run --events tri' triage.yaml
expect 'tenon batch triage.yaml --conc' --concurrency
expect 'tenon batch triage.yaml --rows mode' model.csv
expect 'tenon nodes --plugins mod' modules
