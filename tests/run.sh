#!/usr/bin/env bash
# Runs the tests in C and the black-box tests whose "file:name" contains FILTER. `make test` builds first.
# usage: tests/run.sh [FILTER]
set -uo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
build=$(cd "$root" && cd "${BUILD:-build}" && pwd)
filter=${1:-}
export root build GRIDMARK=${GRIDMARK:-$root/bin/gridmark} FAULTY=$build/faulty PATH=$root/.deps/bin:$PATH
unset MAKEFLAGS MAKELEVEL MFLAGS NPB_TIMER_FLAG OMP_NUM_THREADS OMP_PROC_BIND OMP_PLACES
# Threads that spin while they wait make the tests crawl on a busy machine.
export GOMP_SPINCOUNT=2000
"$root/scripts/deps.sh" jq || exit
"$root/scripts/deps.sh" gnuplot || echo "The tests of plots will be skipped."
visible_gpus=${CUDA_VISIBLE_DEVICES-all}
have_gpu=$("$GRIDMARK" topo | grep '^GPU [0-9]')
export visible_gpus have_gpu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

run_one() {
    local folder=$work/$RANDOM$2 status=0
    mkdir "$folder"
    # shellcheck disable=SC2016 # the inner shell expands these
    (cd "$folder" && CUDA_VISIBLE_DEVICES='' timeout 600 bash -c 'set -euo pipefail; . "$1"; . "$2"; "$3"' - \
        "$root/tests/lib.sh" "$1" "$2") </dev/null >"$folder.log" 2>&1 || status=$?
    case $status in
    0) echo "ok    $3" ;;
    77) echo "skip  $3: $(tail -n 1 "$folder.log")" ;;
    *) echo "FAIL  $3" && sed 's/^/      /' "$folder.log" ;;
    esac
}

run_all() {
    local file name label
    (cd "$work" && "$build/unit" "$filter") || echo "FAIL  the tests in C ended with status $?"
    for file in "$root"/tests/cli/*.sh; do
        while read -r name; do
            label=cli/$(basename "$file" .sh):${name#test_}
            [[ $label != *"$filter"* ]] || run_one "$file" "$name" "$label"
        done < <(grep -oE '^test_\w+' "$file")
    done
}

run_all | tee "$work/results"
passed=$(grep -c '^ok ' "$work/results")
failed=$(grep -c '^FAIL ' "$work/results")
echo "$passed passed, $failed failed, $(grep -c '^skip ' "$work/results") skipped"
((failed == 0 && passed > 0))
