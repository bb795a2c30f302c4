# shellcheck shell=bash
# One problem over several ranks. These need `make test MPI=1`.

test_one_to_four_ranks_meet_the_reference_values() {
    need_mpi
    local count
    for count in 1 2 3 4; do
        exits 0 ranks $count "$GRIDMARK" run --samples 1 --json
        jq -es --argjson count $count 'length == 4 and all(.ranks == $count and .class == "S"
            and .verification == "successful")' out
    done
}

test_there_is_one_report_with_npb_mpis_lines() {
    need_mpi
    NPB_TIMER_FLAG=1 exits 0 ranks 3 "$GRIDMARK" run sp --size 9x14x11 --steps 4 --dt 0.001 --samples 2
    equal "$(grep -c 'Benchmark Completed' out)" 1
    grep -qE '^ Total processes = +3$' out
    grep -qE '^ Active processes= +3$' out
    holds out " Mop/s/process   ="
    grep -qE '^  exchange +:' out
}

test_bad_usage_gets_one_line_for_all_ranks() {
    need_mpi
    exits 2 ranks 3 "$GRIDMARK" run --class Q
    equal "$(grep -c '^gridmark:' err)" 1
}

test_a_wrong_part_on_one_rank_fails_the_job() {
    need_mpi
    local job
    for job in mm:untouched search:one-position; do
        local run=("$FAULTY" run "${job%:*}" --samples 1)
        exits 3 ranks 1 "${run[@]}" : -np 1 env GRIDMARK_FAULT="${job#*:}" "${run[@]}"
        holds out UNSUCCESSFUL
    done
}

test_ranks_share_a_gpu() {
    need_mpi
    use_gpu
    exits 0 ranks 3 "$GRIDMARK" run --class W --samples 1 --json
    jq -es 'length == 4 and all(.ranks == 3 and .backend == "cuda" and .verification == "successful")' out
}

test_an_error_on_one_rank_ends_the_job() {
    need_mpi
    exits 2 ranks 1 "$GRIDMARK" run life : -np 1 "$GRIDMARK" run life --steps 0
    holds err "rank 1: --steps must be"
}
