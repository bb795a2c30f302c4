#!/usr/bin/env bash
# Usage: plot.sh RECORDS... [--bench NAME] [--class CLASS] [--baseline OLD] --output DIR
#        plot.sh --map stride|tile|box|chunk [options of gridmark map] --output DIR
#
# Draws what the records allow: sweeps, variants, sizes, threads, phases, histories and a roofline.
# RECORDS are record files, folders of them, NPB logs, or what compare --json or history --json printed.
# --bench and --class choose among them, and may be repeated. --baseline adds their comparison with OLD.
# --map draws a mapping as coloured cells.
# Each figure is NAME.svg and NAME.png, beside the gnuplot program NAME.gp that makes them.
#
# Example: plot.sh results --output plots
set -euo pipefail
# shellcheck source=scripts/plots/lib.sh
source "$(dirname "$(readlink -f "$0")")/plots/lib.sh"

# plan_mapping MAPPING OPTIONS...: writes $work/figures.
plan_mapping() {
    local size='' previous='' argument most_bytes=4000000
    for argument; do
        [[ $previous != --size ]] || size=$argument
        [[ $argument != --size=* ]] || size=${argument#*=}
        previous=$argument
    done
    "$GRIDMARK" map "$@" >/dev/null || exit
    "$GRIDMARK" map "$@" --json | head -c $most_bytes >"$work/threads" || true
    (($(wc -c <"$work/threads") < most_bytes)) || die 2 "this mapping is too large to draw"
    query 'gnuplot map' '[mapping_figure] | for_gnuplot' -s --arg mapping "$1" --arg size "$size" \
        "$work/threads" >"$work/figures"
    [[ -s $work/figures ]] || die 2 "this mapping is too large to draw"
}

start 'output baseline bench class' "$@"
if [[ ${operands[0]} == --map ]]; then
    plan_mapping "${operands[@]:1}"
else
    gather
    plan_figures
    [[ -s $work/figures ]] || die 5 "nothing to draw: the records hold no verified time of a whole job"
fi
mkdir -p -- "$output" || exit 2
draw "$output" png
for name in "${names[@]}"; do
    printf '%s\n' "${output%/}/$name".{svg,png}
done
