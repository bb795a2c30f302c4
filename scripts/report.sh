#!/usr/bin/env bash
# Usage: report.sh RECORDS... [--bench NAME] [--class CLASS] [--baseline OLD] --output FILE
#
# Writes one self-contained HTML page of tables and plots. RECORDS and the options are as for plot.sh.
#
# Example: report.sh results --output report.html
set -euo pipefail
# shellcheck source=scripts/plots/lib.sh
source "$(dirname "$(readlink -f "$0")")/plots/lib.sh"

start 'output baseline bench class' "$@"
[[ ! -d $output ]] || die 2 "$output is a folder; --output names the page"
if [[ -f $output && -s $output ]] && ! head -c 200 -- "$output" | grep -qi '<!doctype html\|<html'; then
    die 2 "$output is there and is not an HTML page, so it is left as it is"
fi
gather
[[ -s $work/records || -s $work/comparisons || -s $work/histories ]] || die 5 "there are no records to report"
plan_figures
mkdir "$work/drawn"
draw "$work/drawn"
for name in "${names[@]}"; do
    printf '"%s"\n' "$(base64 -w 0 "$work/drawn/$name.svg")"
done >"$work/images"

query 'sweeps limits changes page' page -r -s --slurpfile figures "$work/figures" --slurpfile images "$work/images" \
    --slurpfile comparisons "$work/comparisons" --slurpfile histories "$work/histories" --rawfile style "$plots/page.css" \
    "$work/records" >"$work/page.html" || die 2 "these records cannot be reported"
{ mkdir -p -- "$(dirname -- "$output")" && cat "$work/page.html" >"$output"; } || exit 2
printf '%s\n' "$output"
