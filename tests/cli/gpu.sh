# shellcheck shell=bash
# What needs a GPU and a process of its own.

test_a_point_that_kills_the_context_loses_no_other() {
    use_gpu
    GRIDMARK_FAULT=crash GRIDMARK_FAULT_BLOCK=64 exits 3 "$FAULTY" sweep life --variant baseline --block 64,32 --json
    equal "$(jq -r .verification out | tr '\n' ' ')" "successful failed successful "
    holds out "illegal memory access"
    jq -es '.[2] | .backend == "cuda" and .threads == 1 and (.machine.gpu_uuid | test("^GPU-[-0-9a-f]{36}$"))
        and (.launches[0] | .registers > 0 and .occupancy > 0 and .occupancy <= 1)' out
}

test_a_class_too_large_for_the_gpu_is_refused() {
    use_gpu
    refuses 4 "and the GPU has" gridmark run sp --class F
}

test_a_program_built_for_another_architecture_says_so() {
    use_gpu
    local other=75
    ! gridmark topo | grep -q sm_75 || other=80
    make -s -C "${root:?}" -j "$(nproc)" BUILD="$PWD/build" BINDIR="$PWD" CUDA_ARCH=$other CFLAGS=-O0 BENCHMARKS= >build.log
    refuses 4 "built for GPU architecture $other" ./gridmark limits
    holds err "rebuild with CUDA_ARCH="
}

# sanitized ARGUMENTS...: each is one string of `gridmark run` arguments. They run side by side.
sanitized() {
    use_gpu
    need compute-sanitizer
    local tool arguments pid pids=()
    for tool in memcheck racecheck; do
        for arguments in "$@"; do
            # shellcheck disable=SC2086 # the string is several arguments
            compute-sanitizer --tool $tool --error-exitcode 9 "$GRIDMARK" run $arguments --samples 1 \
                >$tool-${#pids[@]}.log 2>&1 &
            pids+=($!)
        done
    done
    for pid in "${pids[@]}"; do
        wait "$pid" || fail "$(grep -h ========= ./*.log | head -n 40)"
    done
}

test_class_s_passes_compute_sanitizer() {
    sanitized '--variant '{tuned,baseline,vendor,tiled}
}

test_mm_slices_pass_compute_sanitizer() {
    sanitized 'mm --size 70x65x4100 --set slices=7 --variant '{tuned,tiled,'tiled --precision fp64'}
}
