# shellcheck shell=bash disable=SC2016,SC2154
# gridmark compare: verdicts, exit codes, pairing, and what it says differs.

# shellcheck source=tests/examples.sh
source "$root/tests/examples.sh"

test_verdicts_and_exit_codes() {
    made_up 2 10 >old
    local case seconds code verdict
    for case in '2 0 same' '2.04 0 same' '2.2 1 slower' '1.8 0 faster' '2.058 5 inconclusive'; do
        read -r seconds code verdict <<<"$case"
        made_up "$seconds" 10 >new
        exits "$code" gridmark compare old new --json
        equal "$(rows .verdict)" "$verdict"
        jq -e --argjson r "$seconds" '(.ratio - $r / 2 | fabs) < 1e-9 and .low < .ratio and .high < .ratio + 0.01' out
    done
}

test_threshold() {
    made_up 2 10 >old
    made_up 2.2 10 >new
    exits 0 gridmark compare old new --threshold 15
    exits 1 gridmark compare old new --threshold 0.5%
    refuses 2 "0.05% or 5%" gridmark compare old new --threshold 0.05
    refuses 2 "percentage above 0" gridmark compare old new --threshold 3x
}

test_samples_of_one_process_are_one_piece_of_evidence() {
    made_up 2 30 '.run = "a"' >old
    made_up 3 30 '.run = "b" | .samples = [3, 3, 3, 3]' >new
    exits 5 gridmark compare old new
    grep -qE '1/1 .* 1.500 .*inconclusive +about 4 more runs' out
}

test_a_wrong_answer_outranks_a_regression_which_outranks_a_gap() {
    { made_up 2 5 && made_up 2 5 '.class = "B"' && made_up 2 5 '.class = "C"'; } >old
    made_up 2 5 >new
    exits 5 gridmark compare old new --json
    equal "$(rows .verdict)" "same missing-new missing-new"
    exits 0 gridmark compare new old
    made_up 3 5 '.class = "B"' >>new
    exits 1 gridmark compare old new
    made_up 1 1 '.class = "D" | .verification = "failed"' >>new
    exits 3 gridmark compare old new --json
    equal "$(rows .verdict)" "same slower missing-new failed"
    equal "$(tail -n 1 out | jq .new.seconds)" null
}

test_a_failed_old_run_gives_no_time() {
    made_up 2 5 >new
    made_up 1 5 '.verification = "failed"' >old
    exits 5 gridmark compare old new
    holds out "5 of 5 in OLD failed verification"
    made_up 2 5 >>old
    exits 0 gridmark compare old new --json
    equal "$(rows '.verdict, .old.processes')" "same 5"
}

test_unlike_jobs_are_never_paired() {
    made_up 2 5 >old
    local change
    for change in '.size[2] = 65' '.steps = 25' '.dt = 0.1' '.precision = "fp64"' '.input = "ab"' '.ranks = 2' \
        '.backend = "cpu"' '.variant = "baseline"' '.shortened = true' '.benchmark = "mm"' '.kind = "sweep"'; do
        made_up 3 5 "$change" >new
        refuses 5 "nothing could be paired" gridmark compare old new
    done
    made_up 3 5 '.variant = "baseline"' >new
    exits 1 gridmark compare old new --across
    holds out "sp A cuda tuned -> sp A cuda baseline"
    made_up 2 5 '.ranks = 1 | .kind = "run" | .shortened = false | .novel = [1]' >new
    exits 0 gridmark compare old new
}

test_sweeps_pair_point_by_point() {
    point() { made_up "$1" 4 ".kind = \"sweep\" | .knobs = {block: \"$2\"} | ${3:-.}"; }
    { point 1 64 && point 2 128 && point 3 256 && point 1 2048 '.verification = "skipped"'; } >old
    { point 2.5 128 && point 1 64 && point 3 512 && point 1 2048 '.verification = "skipped"'; } >new
    exits 1 gridmark compare old new --json
    equal "$(rows '(.name | sub(".* "; "")) + ":" + .verdict')" \
        "block=64:same block=128:slower block=256:missing-new block=512:missing-old"
}

test_thread_counts_on_one_side_are_not_pooled() {
    { made_up 4 5 '.threads = 1' && made_up 1 5 '.threads = 4'; } >old
    { made_up 1.2 5 '.threads = 4' && made_up 4 5 '.threads = 1'; } >new
    exits 1 gridmark compare old new --json
    equal "$(rows '.name, .verdict')" "sp A cuda tuned threads=1 same sp A cuda tuned threads=4 slower"
}

test_says_what_differs_and_which_phase_moved() {
    made_up 2 5 '. + {threads: 1, knobs: {block: "16x16"}, machine: {gpu: "X", driver: "550"},
        build: {commit: "aaa", cflags: "-O3"}, sections: {rhs: 1, xsolve: 0.5, ysolve: 0.5}}' >old
    made_up 2.5 5 '. + {threads: 2, knobs: {block: "8x8"}, machine: {gpu: "X", driver: "560"},
        build: {commit: "bbb", cflags: "-O3"}, sections: {rhs: 1, xsolve: 0.5, ysolve: 1},
        telemetry: {throttle: (if $i < 2 then ["power cap"] else [] end), other_processes: 1}}' >new
    exits 1 gridmark compare old new --json
    equal "$(rows '.differences[] | "\(.what):\(.old):\(.new)"')" \
        "driver:550:560 commit:aaa:bbb knob block:16x16:8x8 threads:1:2"
    equal "$(rows '.phases[0].name, .new.processes, .new.throttled, .new.shared')" "ysolve 5 2 5"
    exits 1 gridmark compare old new --format markdown
    holds out "| sp A cuda tuned | ysolve | 500.0 ms | 1.000 s | +100.0% |"
    holds out "| driver | 550 | 560 | all |"
    holds out "2 of 5 in NEW ran throttled; 5 of 5 in NEW shared the GPU"
    lacks out xsolve
}

test_interleaved_runs_cancel_a_drifting_load() {
    made_up 2 10 '.seconds *= 1 + $i / 5' >old
    made_up 2.1 10 '.seconds *= 1 + $i / 5' >new
    exits 5 gridmark compare old new
    exits 1 gridmark compare old new --interleaved --json
    equal "$(rows '.ratio * 1000 | round')" 1050
    made_up 2.1 1 >>new
    exits 5 gridmark compare old new --interleaved
}

test_later_looks_need_more_evidence() {
    made_up 2 3 >old
    made_up 2.1 3 >new
    exits 1 gridmark compare old new
    exits 5 gridmark compare old new --look 20
}

test_logs_pair_by_process_count_and_with_records_by_class() {
    local mops
    for mops in 500.1 499.5 500.4; do
        npb_run SP A 2.00 $mops SUCCESSFUL ' Total processes =  4' | tee -a new.log >>old.log
        npb_run SP A 1.00 "1$mops" SUCCESSFUL ' Total processes = 16' >>old.log
        npb_run SP A 1.15 1300 SUCCESSFUL ' Total processes = 16' >>new.log
        npb_run SP A 2.00 $mops SUCCESSFUL >>omp.log
        npb_run SP-MZ A 2.00 $mops SUCCESSFUL >>zones.log
    done
    exits 1 gridmark compare old.log new.log --json
    equal "$(rows '.name, .verdict')" "sp A log ranks=4 same sp A log ranks=16 slower"
    { made_up 1 5 && made_up 4 5 '.variant = "baseline"'; } >records
    exits 1 gridmark compare omp.log records --json
    equal "$(rows '.variant, (.ratio * 100 | round)')" "tuned 50 baseline 200"
    refuses 5 "nothing could be paired" gridmark compare zones.log records
}

test_a_log_without_a_rate_is_refused() {
    made_up 1 5 >records
    npb_run SP A 0.00 inf SUCCESSFUL >inf.log
    npb_run SP A 0.01 '************' SUCCESSFUL >stars.log
    npb_run SP A 2.00 500.00 UNSUCCESSFUL >wrong.log
    refuses 2 "Mop/s total = inf" gridmark compare inf.log records
    refuses 2 "Mop/s total = ****" gridmark compare records stars.log
    refuses 2 "Verification = UNSUCCESSFUL" gridmark compare wrong.log records
    exits 3 gridmark compare records wrong.log
}
