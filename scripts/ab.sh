#!/usr/bin/env bash
# Usage: ab.sh [OPTIONS] OLD_COMMAND NEW_COMMAND
#
# Runs two commands in pairs, each pair in random order, until `gridmark compare` can decide between them.
# Each is one shell command that prints records or NPB's report. The exit code is that of `gridmark compare`.
#
#   --threshold PERCENT   the least slowdown that counts (default 3%)
#   --time-cap SECONDS    start no new pair after this long (default 120)
#   --format markdown     for a pull request
#   --json                one JSON object for each row
#   --keep FOLDER         add the records to old.jsonl and new.jsonl there
#
# Example: ab.sh 'old/bin/gridmark run sp --class A' 'bin/gridmark run sp --class A'
set -uo pipefail
# shellcheck source=scripts/sampling.sh
source "$(dirname "$(readlink -f "$0")")/sampling.sh"

run_side() {
    local command=$2
    takes_json "$command" && command+=' --json'
    run_once "$1" "$2" bash -c "$command"
}

run_pair() {
    if ((RANDOM % 2)); then
        run_side old "${operands[0]}"
        run_side new "${operands[1]}"
    else
        run_side new "${operands[1]}"
        run_side old "${operands[0]}"
    fi
}

start_sampling "$@"
((${#operands[@]} == 2)) || die 2 "give two commands, each in quotes and after any options; see --help"
sample 5 run_pair is_decided --across --interleaved
keep_records
compare_sides --across --interleaved "${report_options[@]}"
