# shellcheck shell=bash
# Bash completion for gridmark. It asks the program, so it knows every command, option and benchmark.

_gridmark() {
    local program=$1 typed=$2 previous=$3 command=${COMP_WORDS[1]} words=
    if ((COMP_CWORD == 1)); then
        words="help --version $("$program" help | awk '/^  [a-z]/ {print $1}')"
    elif [[ $typed == -* ]]; then
        words="--help $("$program" "$command" --help 2>/dev/null | awk '/^  --/ {print $1}')"
    elif [[ $previous == --class ]]; then
        words=$("$program" list --backend cpu | awk '/^  [A-Z] / {print $1}' | sort -u)
    elif [[ $previous == --variant ]]; then
        words=$("$program" list --backend cpu | awk '/^  [a-z]+ on [a-z]+:/ {print $1}' | sort -u)
    elif [[ $previous == --* ]]; then
        words=$("$program" "$command" --help 2>/dev/null | awk -v option="$previous" '$1 == option && $2 ~ /\|/ {print $2}')
    elif "$program" "$command" --help 2>/dev/null | grep -q '^usage: .*BENCH'; then
        words=$("$program" list --backend cpu | awk -F: '/^[a-z]+:/ {print $1}')
    else
        words=$("$program" "$command" --help 2>/dev/null | awk 'NR == 1 && $4 ~ /\|/ {print $4}')
    fi
    mapfile -t COMPREPLY < <(compgen -W "${words//|/ }" -- "$typed")
}

complete -o default -F _gridmark gridmark
