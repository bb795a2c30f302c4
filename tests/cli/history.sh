# shellcheck shell=bash disable=SC2016,SC2154
# gridmark history: series, steps, and what changed at each.

# shellcheck source=tests/examples.sh
source "$root/tests/examples.sh"

dated() {
    made_up "$1" "$2" ".date = \"2026-$3-\\(10 + \$i)T00:00:00Z\" | ${4:-.}"
}

test_names_what_changed_at_each_step() {
    dated 1.6 6 03 '.machine.driver = "560" | .build.commit = "b"' >late.jsonl
    {
        dated 2 8 01 '.machine.driver = "550" | .build.commit = "a" | if $i == 3 then .seconds = 9 else . end'
        dated 2.4 6 02 '.machine.driver = "560" | .build.commit = "a" | if $i == 2 then .verification = "failed" else . end'
    } >early.jsonl
    exits 0 gridmark history late.jsonl early.jsonl --json
    equal "$(rows '.steps[] | .index, (.ratio * 100 | round), (.changes[] | .what, .old, .new)')" \
        "8 120 driver 550 560 14 67 commit a b"
    equal "$(rows '.points | length, .[10].verification, .[10].seconds')" "20 failed null"
    exits 0 gridmark history .
    grep -qE '2026-02-10.*step: slower, \+20\..*driver: 550 -> 560' out
    exits 0 gridmark history . --threshold 30 --json
    equal "$(rows '[.steps[].index] | index(8)')" null
}

test_settings_that_take_turns_are_separate_series() {
    { dated 4 6 01 '.threads = 1' && dated 1 6 01 '.threads = 4'; } >turns
    exits 0 gridmark history turns --json
    equal "$(rows '.name, (.steps | length)')" "sp A cuda tuned threads=1 0 sp A cuda tuned threads=4 0"
    { dated 4 6 01 '.threads = 1' && dated 1 6 02 '.threads = 4'; } >change
    exits 0 gridmark history change --json
    equal "$(rows '.steps[].changes[].what')" threads
}

test_no_records() {
    : >empty.jsonl
    refuses 5 "no records" gridmark history empty.jsonl
}
