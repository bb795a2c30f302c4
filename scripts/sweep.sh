#!/usr/bin/env bash
# Usage: sweep.sh BENCH [options of gridmark sweep] --output DIR
#
# Sweeps, prints the ranking, and draws the sweep in DIR. The records are appended to DIR/sweep.jsonl, unless
# --record or --resume names a file. What was measured is drawn even after Ctrl-C or a wrong answer, and the
# exit code is the sweep's.
#
# Example: sweep.sh life --class A --variant baseline --grid 256,1024,4096 --block 64,256,1024 --output plots
set -euo pipefail
# shellcheck source=scripts/plots/lib.sh
source "$(dirname "$(readlink -f "$0")")/plots/lib.sh"

start 'output record resume' "$@"
records=${given[--record]:-${given[--resume]:-$output/sweep.jsonl}}
mkdir -p -- "$output" || exit 2
before=$(cksum 2>/dev/null <"$records" || true)

code=0
trap : INT
"$GRIDMARK" sweep "${operands[@]}" --record "$records" ${given[--resume]:+--resume "${given[--resume]}"} || code=$?
trap - INT
[[ $code == 0 || (-s $records && $(cksum <"$records") != "$before") ]] || exit $code

"$GRIDMARK" export "$records" --format jsonl |
    jq -cs 'map(select(.kind == "sweep")) | last.sweep as $id | .[] | select(.sweep == $id)' >"$work/sweep.jsonl"
"$scripts/plot.sh" "$work/sweep.jsonl" --output "$output" >&2 || (($? == 5)) || code=$((code ? code : 4))
exit $code
