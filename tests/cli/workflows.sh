# shellcheck shell=bash disable=SC2016,SC2154
# ab.sh and baseline.sh, on stand-ins whose times are known, and on the program itself.

# shellcheck source=tests/examples.sh
source "$root/tests/examples.sh"

ab() { "$root/scripts/ab.sh" "$@"; }
baseline() { "$root/scripts/baseline.sh" "$@"; }

# Writes ./bench NAME MOPS [SWING], which prints an NPB report whose rate is off by SWING, up and down in turn.
make_bench() {
    {
        echo '#!/usr/bin/env bash'
        declare -f npb_run
        echo 'echo "$2" >>calls; turn=$(grep -cx "$2" calls)'
        echo 'npb_run "$1" A 1.00 $(($2 + (turn % 2 * 2 - 1) * ${3:-0})) "${VERDICT:-SUCCESSFUL}"'
    } >bench
    chmod +x bench
}

test_ab_interleaves_until_it_can_decide() {
    make_bench
    exits 1 ab './bench SP 1000' './bench SP 900'
    equal "$(paste - - <calls | awk '{ print $1 + $2 }' | uniq -c | xargs)" "5 1900"
    exits 0 ab --json --keep kept './bench SP 1001 30' './bench SP 1002'
    equal "$(rows '.verdict, .new.processes') $(wc -l <kept/new.jsonl)" "same 18 18"
    exits 5 ab --time-cap 0 './bench SP 1003 200' './bench SP 1004'
    holds err "time cap"
}

test_ab_stops_at_what_more_runs_cannot_mend() {
    make_bench
    exits 3 ab './bench SP 1000' 'VERDICT=UNSUCCESSFUL ./bench SP 1000'
    exits 5 ab './bench SP 1000' './bench BT 1000'
    refuses 4 "'false' ended with exit code 1" ab './bench SP 1000' false
    refuses 2 "neither records nor an NPB result" ab './bench SP 1000' 'echo hello'
    refuses 2 "--threshold" ab --threshold=fast true true
}

test_ab_finds_a_planted_slowdown() {
    local job='run sp --size 6 --steps 1 --samples 1 --threads 1'
    ln -s "$FAULTY" gridmark
    exits 1 ab --json "./gridmark $job" "GRIDMARK_FAULT=slow ./gridmark $job --label '\$x y'"
    equal "$(rows '.variant, (.differences[] | select(.what == "label") | .new)')" 'tuned $x y'
}

test_baseline_then_compare() {
    make_bench
    refuses 2 "no baseline" baseline compare 'base [1]' ./bench SP 1000
    exits 0 baseline save 'base [1]' ./bench SP 1000
    exits 0 baseline save 'base [1]' ./bench BT 500
    exits 0 baseline compare 'base [1]' ./bench SP 1001
    exits 1 baseline compare 'base [1]' ./bench BT 450
    refuses 2 "no baseline of lu" baseline compare 'base [1]' ./bench LU 450
    equal "$(cat 'base [1]'/compared/* | wc -l)" 10
}

test_an_old_baseline_is_never_lost() {
    make_bench
    exits 0 baseline save base ./bench SP 1000
    cp base/sp.jsonl first
    exits 3 baseline save base env VERDICT=UNSUCCESSFUL ./bench SP 1000
    exits 4 baseline save base false
    cmp base/sp.jsonl first
    exits 0 baseline save base ./bench SP 2000
    cmp base/earlier/*-sp-* first
    equal "$(jq '.mops + 0' base/sp.jsonl | uniq)" 2000
}
