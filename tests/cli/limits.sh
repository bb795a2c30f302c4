# shellcheck shell=bash
# gridmark limits, on the CPU.

test_limits_are_verified_records_that_other_commands_read() {
    exits 0 gridmark limits --threads 1 --record limits.jsonl --label idle
    holds out 'only a GPU has tensor cores'
    exits 0 gridmark export limits.jsonl --format jsonl
    equal "$(jq -r 'select(.kind == "limit" and .label == "idle") | .variant + ":" + .verification' out | xargs)" \
        'read:successful copy:successful fp32:successful fp64:successful logic:successful tensor_fp64:skipped tensor_fp16:skipped'
    equal "$(jq -sc 'map(select(.seconds) | .size[0] / .seconds / .rate.value | log10 | round)' out)" '[9,9,12,12,12]'
    equal "$(jq -s '.[2].size[0] / .[3].size[0]' out)" 2
}

test_refusals() {
    exits 4 gridmark limits --backend cuda
    refuses 2 UTF-8 gridmark limits --label $'\xff'
    refuses 2 nowhere/limits.jsonl gridmark limits --record nowhere/limits.jsonl
}
