# shellcheck shell=bash disable=SC2016,SC2154
# gridmark survey, on this machine's CPU and on ranks that stand in for nodes.

# shellcheck source=tests/examples.sh
source "$root/tests/examples.sh"

small=(--size 8 --steps 1 --threads 1)

# survey_on FAULT...: a rank for each word, with that fault planted in it.
survey_on() {
    local fault launch=()
    for fault; do
        launch+=(: -np 1 env "GRIDMARK_FAULT=$fault" "$FAULTY" survey sp "${small[@]}" "${options[@]}")
    done
    ranks "${launch[@]:2}"
}

test_one_device_is_verified_and_recorded() {
    exits 0 gridmark survey sp life "${small[@]}" --variant baseline --record records --label '=a b'
    equal "$(grep -c 'verified; no like device' out)" 2
    equal "$(jq -r '.kind, .benchmark, .label' records | paste -sd ,)" "survey,sp,=a b,survey,life,=a b"
    refuses 2 "no knob" gridmark survey sp --set colour=red
}

test_a_device_that_fails_is_a_row() {
    GRIDMARK_FAULT=untouched exits 3 "$FAULTY" survey sp "${small[@]}" --json
    equal "$(rows '.status, .seconds')" "wrong null"
    GRIDMARK_FAULT=crash exits 4 "$FAULTY" survey sp life "${small[@]}" --variant baseline --record records
    equal "$(grep -c 'could not run: its process died' out) $(grep -c skipped records)" "2 2"
    GRIDMARK_FAULT=hang exits 4 "$FAULTY" survey sp "${small[@]}" --timeout 0.2
    holds out "no result within 0.2 s"
    exits 4 gridmark survey sp --backend cuda
    holds out "cannot run on a GPU"
}

test_a_burn_in_is_judged_by_its_end_and_shows_drift() {
    exits 0 gridmark survey sp "${small[@]}" --duration 1 --samples 2 --json --record records
    equal "$(rows .rounds)" "$(wc -l <records)"
    jq -se 'map(.round) == [range(length) + 1]' records
    jq -se 'def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;
        .[0] as $row | [.[1:][].seconds] | (length / 3 | ceil) as $third |
        (.[-$third:] | median) as $late | (.[:$third] | median) as $early |
        ($row.seconds / $late - 1 | fabs) < 1e-9 and (length < 3 or ($row.drift + 1 - $late / $early | fabs) < 1e-9)' out records
}

test_ranks_name_the_slow_one_and_outlive_a_dead_one() {
    need_mpi
    local options=(--json --threshold 5000% --samples 9)
    exits 1 survey_on none slow crash
    equal "$(rows '.rank, .status, .ranks')" "0 fine 1 1 outlier 1 2 failed 1"
    holds err "rank 1: outlier"
    exits 3 survey_on slow none untouched
    exits 0 survey_on none none
}
