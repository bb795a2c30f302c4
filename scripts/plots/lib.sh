# shellcheck shell=bash
# From records to figures, for plot.sh and report.sh. Sourcing it makes the scratch folder $work.

# shellcheck source=scripts/lib.sh
source "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/../lib.sh"
plots=$scripts/plots
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

need_tools() {
    find_gridmark
    if ! command -v gnuplot >/dev/null || ! command -v jq >/dev/null; then
        "$scripts/deps.sh" gnuplot jq >&2 || exit 4
    fi
}

# start NAMES ARGUMENT...: takes the options that NAMES lists into `given`, and the rest into `operands`.
# Repeated values are joined by commas, except for paths.
start() {
    local names=" $1 " name
    declare -gA given=()
    operands=()
    shift
    while (($#)); do
        name=${1%%=*}
        if [[ $1 == -h || $1 == --help ]]; then
            show_help && exit 0
        elif [[ $name != --* || $names != *" ${name#--} "* ]]; then
            operands+=("$1")
        else
            [[ $1 != *=* ]] || set -- "$name" "${1#*=}" "${@:2}"
            [[ -n ${2:-} ]] || die 2 "$name needs a value"
            [[ $name == --bench || $name == --class ]] || given[$name]=''
            given[$name]+=${given[$name]:+,}$2
            shift
        fi
        shift
    done
    output=${given[--output]:-}
    ((${#operands[@]})) || die 2 "an operand is missing; see --help"
    [[ -n $output ]] || die 2 "--output is missing; see --help"
    need_tools
}

# query 'FILE...' FILTER [jq's arguments]: runs a filter with the definitions in records.jq and those files.
# They are joined here, since jq 1.8 miscompiles a module that two others include.
query() {
    local file program=''
    for file in records $1; do
        program+=$(<"$plots/$file.jq")$'\n'
    done
    jq -c "$program$2" "${@:3}"
}

# Runs a command whose exit codes 1, 3 and 5 are verdicts, which the figures show.
judge() {
    local code=0
    "$GRIDMARK" "$@" --json 2>"$work/messages" || code=$?
    [[ $code == [0135] ]] || { cat "$work/messages" >&2 && exit "$code"; }
}

# Keeps the lines that --bench and --class ask for. Limits belong to every job.
chosen() {
    [[ -n ${given[--bench]:-}${given[--class]:-} ]] || { cat && return; }
    jq -c --arg benches "${given[--bench]:-}" --arg classes "${given[--class]:-}" '
        def among($list): $list == "" or (tostring | ascii_downcase | IN($list | ascii_downcase | split(",")[]));
        select(.kind == "limit" or ((.benchmark | among($benches)) and (.whole.class // .class | among($classes))))'
}

# The last `make compare` of each class in a results folder, unless its baseline has been replaced since.
compare_kept() {
    local folder runs file baselines
    for folder in "$1"/baseline/*/; do
        runs=("$folder"compared/*.jsonl)
        [[ -e ${runs[-1]} ]] || continue
        baselines=()
        for file in "$folder"*.jsonl; do
            [[ ! $file -ot ${runs[-1]} ]] || baselines+=("$file")
        done
        ((${#baselines[@]})) || continue
        "$GRIDMARK" export "${baselines[@]}" --format jsonl >"$work/old.jsonl"
        judge compare "$work/old.jsonl" "${runs[-1]}" | jq -c 'select(.old and .new)'
    done
}

# Reads the operands into $work: `records`, `comparisons` and `histories`, as JSON Lines.
gather() {
    local operand paths=()
    touch "$work"/{records,comparisons,histories}
    for operand in "${operands[@]}"; do
        [[ $operand != -?* ]] || die 2 "unknown option $operand; see --help"
        if [[ $operand == - || -p $operand ]]; then
            cat -- "$operand" >"$work/input-${#paths[@]}"
            operand=$work/input-${#paths[@]}
        fi
        case $(head -n 1 -- "$operand" 2>/dev/null | jq -r 'select(.schema | not) | keys[]' 2>/dev/null) in
        *verdict*) chosen <"$operand" >>"$work/comparisons" ;;
        *points*) chosen <"$operand" >>"$work/histories" ;;
        *block*thread*) die 2 "$operand does not state its mapping's size; use plot.sh --map MAPPING OPTIONS" ;;
        *) paths+=("$operand") ;;
        esac
        [[ -n ${given[--baseline]:-} ]] || compare_kept "$operand" | chosen >>"$work/comparisons"
    done
    ((${#paths[@]})) || return 0
    # What shows the present needs only each configuration's last records, and jq is slow to read them all.
    "$GRIDMARK" export "${paths[@]}" --latest 50 | chosen | query '' prepared >"$work/records" || exit 2
    judge history "${paths[@]}" | { grep -vE '"kind":"(sweep|tune|survey|limit)"' || true; } | chosen >>"$work/histories"
    [[ -n ${given[--baseline]:-} ]] || return 0
    "$GRIDMARK" export "${paths[@]}" >"$work/new.jsonl" 2>/dev/null
    judge compare "${given[--baseline]}" "$work/new.jsonl" | jq -c 'select(.old)' | chosen >>"$work/comparisons"
}

# Writes $work/figures from what gather left.
plan_figures() {
    # shellcheck disable=SC2016 # jq's variables
    query 'gnuplot runs sweeps limits changes' '
        [($comparisons | comparison_figures), run_figures, roofline_figures, sweep_figures, ($histories | history_figures)]
        | for_gnuplot' -s --slurpfile comparisons "$work/comparisons" --slurpfile histories "$work/histories" \
        "$work/records" >"$work/figures" || die 2 "these records cannot be drawn"
}

# draw FOLDER [png]: writes NAME.gp for each figure and runs it there. Sets the array `names`.
draw() {
    local name program preamble
    names=()
    jq -j '.name, .program, .preamble | ., "\u0000"' "$work/figures" >"$work/preambles"
    while IFS= read -rd '' name && IFS= read -rd '' program && IFS= read -rd '' preamble; do
        names+=("$name")
        {
            printf '# Written by plot.sh. Edit a copy, and run gnuplot on it.\n\n%s\n\n' "$preamble"
            cat "$plots/style.gp" "$plots/$program.gp"
            [[ -z ${2:-} ]] || printf '\neval png; replot\n'
        } >"$1/$name.gp"
    done <"$work/preambles"
    ((${#names[@]})) || return 0
    printf './%s.gp\0' "${names[@]}" | env -C "$1" LC_ALL=C.UTF-8 xargs -0 -n 1 -P "$(nproc)" gnuplot --default-settings ||
        die 4 "gnuplot failed"
}
