# shellcheck shell=bash
# gridmark sweep and tune.

small=(life --variant baseline --size 40x30 --steps 32 --samples 2)

outcomes() {
    jq -r '"\(.swept.block // "default"):\(.verification)"' "$1" | tr '\n' ' '
}

test_lists_make_a_product_in_one_process() {
    exits 0 gridmark sweep "${small[@]}" --grid 1,2x3 --block 7,4x4x2 --record sweep.jsonl
    equal "$(jq -c '[.swept.grid, .launches[-1].block]' sweep.jsonl | tail -n 4 | tr -d '\n')" \
        '["1",[7,1,1]]["1",[4,4,2]]["2x3",[7,1,1]]["2x3",[4,4,2]]'
    jq -es 'length == 5 and .[0].default and (map(.run) | unique | length) == 1
        and all(.kind == "sweep" and .verification == "successful" and .shortened == null)' sweep.jsonl
    grep -qE '^ +1  \* ' out
    grep -qE '1\.00x .*\(default\)' out
}

test_jobs_variants_and_threads_are_walked() {
    exits 0 gridmark sweep mm --size 8,9x1x30 --precision fp32,fp64 --variant tuned,baseline --threads 1,2 --json
    equal "$(jq -c '[.size, .precision, .variant, .threads]' out | sort -u | wc -l)" 16
}

test_with_no_list_it_walks_the_variants_own_values() {
    exits 0 gridmark sweep "${small[@]}" --grid 3 --json
    jq -es '.[1:] | length > 3 and all(.knobs.grid == "3") and (map(.knobs.block) | unique | length) == length' out
}

test_a_point_that_cannot_launch_is_skipped() {
    exits 0 gridmark sweep "${small[@]}" --block 2048,8 --record sweep.jsonl
    equal "$(outcomes sweep.jsonl)" "default:successful 2048:skipped 8:successful "
    jq -es '.[1] | (.reason | test("too large")) and .seconds == null' sweep.jsonl
}

test_a_wrong_or_crashing_point_loses_no_other() {
    local fault
    for fault in untouched crash; do
        GRIDMARK_FAULT=$fault GRIDMARK_FAULT_BLOCK=16 refuses 3 "failed at block=16" \
            "$FAULTY" sweep "${small[@]}" --block 8,16,32 --record $fault.jsonl
        equal "$(outcomes $fault.jsonl)" "default:successful 8:successful 16:failed 32:successful "
        holds out FAILED
    done
    equal "$(jq .run crash.jsonl | sort -u | wc -l)" 2
}

test_a_point_that_hangs_is_cut_off() {
    GRIDMARK_FAULT=hang GRIDMARK_FAULT_BLOCK=16 exits 0 "$FAULTY" sweep "${small[@]}" --block 16,32 \
        --point-seconds 0.1 --json
    equal "$(outcomes out)" "default:successful 16:skipped 32:successful "
    holds out "cut off: one run took more than 1 s"
}

test_a_slow_point_is_shortened_and_ranked_apart() {
    GRIDMARK_FAULT=slow GRIDMARK_FAULT_BLOCK=16 exits 0 "$FAULTY" sweep "${small[@]}" --block 16,32 --record sweep.jsonl
    equal "$(jq -c 'select(.shortened) | [.swept.block, .steps, .whole.steps, .verification]' sweep.jsonl)" \
        '["16",2,32,"successful"]'
    sed -n '/SHORTENED/,/block=16/p' out | grep -qE '^ +1  \* .* - .*block=16'
}

test_an_interrupted_sweep_resumes() {
    GRIDMARK_FAULT=hang GRIDMARK_FAULT_BLOCK=16 "$FAULTY" sweep "${small[@]}" --block 8,16,32 --point-seconds 20 \
        --record sweep.jsonl >first 2>err &
    until [[ -f sweep.jsonl && $(wc -l <sweep.jsonl) == 2 ]]; do sleep 0.05; done
    kill -INT $!
    wait $! || true
    holds err "interrupted after 2 of 4 points"
    holds first "block=8"
    cp sweep.jsonl before
    exits 0 gridmark sweep "${small[@]}" --block 8,16,32 --resume sweep.jsonl
    equal "$(outcomes sweep.jsonl)" "default:successful 8:successful 16:successful 32:successful "
    equal "$(head -n 2 sweep.jsonl)" "$(cat before)"
    equal "$(jq .sweep sweep.jsonl | sort -u | wc -l)" 1
    holds out "block=8"
}

test_bad_lists_are_refused_before_anything_runs() {
    refuses 2 "not 'x'" gridmark sweep "${small[@]}" --block 8,x
    refuses 2 "empty item" gridmark sweep life --class S,
    refuses 2 "no class 'Q'" gridmark sweep life --class S,Q
    refuses 2 "no knob 'isa'" gridmark sweep life --variant tuned,baseline --set isa=generic
    refuses 2 "save it in a file" gridmark sweep life --input -
    equal "$(cat out)" ""
}

test_tune_escapes_a_slow_default_and_run_uses_the_winner() {
    GRIDMARK_FAULT=slow GRIDMARK_FAULT_BLOCK=256 exits 0 "$FAULTY" tune "${small[@]}" --block 256,8 --point-seconds 2 \
        --output tuning.jsonl
    equal "$(jq -c '[.kind, .winner, .swept, .verification]' tuning.jsonl)" '["tune",true,{"block":"8"},"successful"]'
    exits 0 gridmark run "${small[@]}" --tuned tuning.jsonl
    holds out "Tuned by:         tuning.jsonl"
    holds out "block=8"
    equal "$(gridmark run "${small[@]}" --tuned tuning.jsonl --block 5 --json | jq -r .knobs.block)" 5
    exits 0 gridmark run "${small[@]}" --size 41x30 --tuned tuning.jsonl
    holds err "has nothing for LIFE baseline"
    holds out "block=256"
}

test_tune_never_picks_a_wrong_point() {
    GRIDMARK_FAULT=untouched GRIDMARK_FAULT_BLOCK=8 exits 3 "$FAULTY" tune "${small[@]}" --block 8,16 --output tuning.jsonl
    jq -e '.knobs.block != "8"' tuning.jsonl
}

test_tune_leaves_a_strangers_file_alone() {
    echo precious >notes.txt
    refuses 2 notes.txt gridmark tune "${small[@]}" --output notes.txt
    equal "$(cat notes.txt)" precious
}
