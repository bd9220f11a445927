# shellcheck shell=bash
# Bash completion for opsrun. Every word but a format comes from the binary; where none fits, bash completes file names.

_opsrun_names() {
    "$1" list "$2" | awk 'NR > 1 && !seen[$1]++ { print $1 }'
}

# Prints the words that may stand at the cursor. The arguments are the binary, the current word and the one before.
_opsrun_words() {
    local opsrun=$1 current=$2 previous=$3 command=${COMP_WORDS[1]}
    if ((COMP_CWORD == 1)); then
        "$opsrun" --help | awk '/^  [a-z]/ { print $1 } END { print "--help\n--version" }'
    elif [[ $current == -* ]]; then
        "$opsrun" "$command" --help | awk '/^  --/ { print $1 }'
    elif [[ $previous == --arch ]]; then
        _opsrun_names "$opsrun" archs
    elif [[ $previous == --*-format ]]; then
        printf '%s\n' ND NCHW NHWC FRACTAL_NZ FRACTAL_Z NC1HWC0 NDC1HWC0
    elif [[ $command == list && $previous == list ]]; then
        "$opsrun" list --help | awk '/^Usage: / { gsub(/\|/, "\n", $4); print $4 }'
    elif [[ $command == list || $previous == cases ]]; then
        _opsrun_names "$opsrun" solutions # its first column has every operator
    fi
}

_opsrun() {
    local words
    words=$(_opsrun_words "${1/#\~\//$HOME/}" "$2" "$3" 2>/dev/null)
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}

complete -o default -F _opsrun opsrun
