#!/usr/bin/env bash
# Usage: baseline.sh [OPTIONS] save|compare FOLDER COMMAND...
#
# save     runs COMMAND until its times are known to half the threshold, and keeps the records in FOLDER, a file
#          for each benchmark. A file that was there moves to FOLDER/earlier/.
# compare  runs COMMAND until `gridmark compare` can decide against those records, and exits with its code.
#          The new records are kept in FOLDER/compared/.
#
#   --threshold PERCENT   the least slowdown that counts (default 3%, or $THRESHOLD)
#   --time-cap SECONDS    start no new process after this long (default 120, or $TIME_CAP)
#   --format markdown     for a pull request
#   --json                one JSON object for each row
#   --keep FOLDER         add both sides of a comparison to old.jsonl and new.jsonl there
#
# Example: baseline.sh save results/baseline/A bin/gridmark run sp --class A
set -uo pipefail
# shellcheck source=scripts/sampling.sh
source "$(dirname "$(readlink -f "$0")")/sampling.sh"

run_command() {
    local json=()
    takes_json "$(printf '%s ' "${command[@]//[;|&<>#()]/_}")" && json=(--json)
    run_once new "${command[*]}" "${command[@]}" "${json[@]}"
}

benchmarks_run() {
    sed -n 's/.*"benchmark":"\([A-Za-z0-9_.-]*\)".*/\1/p' "$work/new.jsonl" | sort -u
}

# fresh_name FOLDER NAME: makes and prints an empty file there whose name starts with the time.
fresh_name() {
    mkdir -p -- "$1" && mktemp --suffix=.jsonl -- "$1/$(date -u +%Y%m%dT%H%M%SZ)-$2-XXXX"
}

# A baseline cannot grow later, so it must be tight enough to be told from itself at half the threshold.
is_tight() {
    cp "$work/new.jsonl" "$work/old.jsonl"
    is_decided --threshold "$(awk -v whole="${threshold%\%}" 'BEGIN { print whole / 2 }')%"
}

# The new file is whole and the old one has its second name before the one replaces the other.
save_benchmark() {
    local file=$folder/$1.jsonl earlier
    grep -F "\"benchmark\":\"$1\"" "$work/new.jsonl" >"$folder/.$1.new" || return
    if [[ -e $file ]]; then
        earlier=$(fresh_name "$folder/earlier" "$1") && cp -p -- "$file" "$earlier" || return
        say "the earlier baseline of $1 is now $earlier"
    fi
    mv -- "$folder/.$1.new" "$file" && echo "Saved $(grep -c '' "$file") records in $file"
}

save() {
    local benchmark
    { mkdir -p -- "$folder" && [[ -w $folder ]]; } || die 2 "cannot write to $folder"
    sample 10 run_command is_tight || say "the times are still noisy, so comparisons with them may be inconclusive"
    grep -q '"verification":"failed"' "$work/new.jsonl" && die 3 "a wrong answer is no baseline; $folder is as it was"
    grep -q '"mops":\|"seconds":' "$work/new.jsonl" || die 5 "no run gave a time; $folder is as it was"
    for benchmark in $(benchmarks_run); do
        save_benchmark "$benchmark" || die 4 "cannot save the baseline of $benchmark in $folder"
    done
}

# The first process shows which benchmarks the command runs; only their baselines take part.
run_against_baseline() {
    local benchmark
    run_command
    [[ -s $work/old.jsonl ]] && return
    for benchmark in $(benchmarks_run); do
        [[ -e $folder/$benchmark.jsonl ]] || die 2 "$folder has no baseline of $benchmark: save one first (make baseline)"
        "$GRIDMARK" export "$folder/$benchmark.jsonl" >>"$work/old.jsonl" || exit
    done
}

compare() {
    local kept
    compgen -G "$(printf %q "$folder")/*.jsonl" >/dev/null || die 2 "$folder holds no baseline: save one first (make baseline)"
    sample 5 run_against_baseline is_decided
    if kept=$(fresh_name "$folder/compared" new) && cat "$work/new.jsonl" >"$kept" && chmod "$(umask -S)",a-x "$kept"; then
        say "the new records are in $kept"
    fi
    keep_records
    compare_sides "${report_options[@]}"
}

start_sampling "$@"
((${#operands[@]} >= 3)) || die 2 "give save or compare, a folder and a command; see --help"
folder=${operands[1]}
command=("${operands[@]:2}")
case ${operands[0]} in
save) save ;;
compare) compare ;;
*) die 2 "'${operands[0]}' is neither save nor compare" ;;
esac
