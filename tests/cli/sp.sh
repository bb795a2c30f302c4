# shellcheck shell=bash
# SP from the command line: its norms, inputsp.data, section timers and ranks.

test_norms_stand_beside_their_references() {
    exits 0 gridmark run sp --samples 1
    sed '/Benchmark Completed/,$d' out >preface
    equal "$(grep -cE '^ +[1-5]( +[0-9.]+E[-+][0-9]+){3}$' preface)" 10
    holds preface 2.747031545134E-02
    holds preface 3.417766618339E-05
    GRIDMARK_FAULT=corner exits 3 "$FAULTY" run sp --samples 1
    equal "$(grep -c FAILURE: out)" 1
}

job_of() {
    gridmark run sp --samples 1 --json "$@" | jq -c '[.class, .size, .steps, .dt, .verification]'
}

test_inputsp_overrides_the_class() {
    printf '100 steps\n1.5d-2 dt\n12 12 12\n' >inputsp.data
    equal "$(job_of --class B)" '["S",[12,12,12],100,0.015,"successful"]'
    equal "$(job_of --steps 4)" '["U",[12,12,12],4,0.015,"successful"]'
    printf '3\n0.25\n7 8 9\n' >mine
    equal "$(job_of --input mine)" '["U",[7,8,9],3,0.25,"successful"]'
    equal "$(job_of --input - --size 6 <mine)" '["U",[6,6,6],3,0.25,"successful"]'
}

test_baseline_times_npbs_nine_phases() {
    NPB_TIMER_FLAG=1 exits 0 gridmark run sp --variant baseline --samples 1 --json
    equal "$(jq -r '.sections | with_entries(select(.value > 0)) | keys_unsorted | join(" ")' out)" \
        "rhs txinvr xsolve ninvr ysolve pinvr zsolve tzetar add"
}

# Five ranks on 7 rows and 4 planes: slabs thinner than the halo, and a rank with no plane to borrow.
test_ranks_take_uneven_slabs() {
    need_mpi
    for exchange in shared messages; do
        job=("$GRIDMARK" run sp --samples 1 --steps 4 --dt 0.01 --set "exchange=$exchange")
        exits 0 ranks 5 "${job[@]}" --size 19x9x6 --threads 1
        NPB_TIMER_FLAG=1 exits 0 ranks 2 "${job[@]}" --size 11x21x17 --threads 3 --json
        equal "$(jq -c '[.ranks, .verification, .sections.exchange > 0]' out)" '[2,"successful",true]'
    done
    GRIDMARK_FAULT=element exits 3 ranks 3 "$FAULTY" run sp --samples 1 --threads 1
    exits 2 ranks 5 "$GRIDMARK" run sp --size 6
    holds err "cannot use 5 ranks"
}
