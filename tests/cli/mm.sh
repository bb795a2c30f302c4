# shellcheck shell=bash
# MM from the command line: its report, its verifier's messages, and blocks of C over ranks.

test_report_names_arithmetic_and_error() {
    exits 0 gridmark run mm --samples 1 --precision fp64
    holds out "Size            =            100x 120x 140"
    holds out "plain fp64"
    holds out "the reference values"
    grep -qE 'rms error 0\.[34][0-9]{2},' out || fail "no error near 0.4: $(cat out)"
}

test_each_run_checks_with_a_fresh_vector() {
    exits 0 gridmark run mm --samples 1 --processes 2 --json
    equal "$(jq -sc 'map(.result) | [(map(.seed) | unique | length), (map(.error_rms) | unique | length)]' out)" "[2,1]"
}

test_a_wrong_product_names_its_row() {
    GRIDMARK_FAULT=one-entry exits 3 "$FAULTY" run mm --samples 1
    holds out UNSUCCESSFUL
    cat out err >both
    holds both "row 33 of C times a random vector is off"
}

test_faults_fail_at_class_w() {
    for fault in tf32 fp16 wrong-sign swapped-columns dropped-tile; do
        GRIDMARK_FAULT=$fault exits 3 "$FAULTY" run mm --class W --samples 1
    done
}

test_an_overflowing_product_says_so() {
    printf '%s\n' '%%MatrixMarket matrix array real general' '1 2' 1e30 1e30 >a.mtx
    refuses 2 "overflows fp32" gridmark run mm --samples 1 --input a.mtx
    exits 0 gridmark run mm --samples 1 --input a.mtx --precision fp64
}

# Puts libraries that hold nothing in front of the real ones.
hide_libraries() {
    cc -shared -x c /dev/null -o libopenblas.so.0
    cp libopenblas.so.0 libcublas.so.13
    export LD_LIBRARY_PATH=$PWD
}

test_only_vendor_needs_cblas() {
    hide_libraries
    refuses 4 "install OpenBLAS" gridmark run mm --variant vendor
    exits 0 gridmark run mm --samples 1
}

test_tuned_says_when_it_lacks_cublas() {
    use_gpu
    hide_libraries
    exits 0 gridmark run mm --samples 1 --precision fp64
    holds out "for want of cuBLAS"
}

test_ranks_take_uneven_blocks() {
    need_mpi
    local job=(run mm --samples 1 --threads 1 --json --size 37x53x29) summary='.result | [.sum, .frobenius, .error_rms | . * 1e6 | round]'
    exits 0 ranks 6 "$GRIDMARK" "${job[@]}"
    equal "$(jq -c "$summary" out)" "$(gridmark "${job[@]}" | jq -c "$summary")"
    GRIDMARK_FAULT=dropped-tile exits 3 ranks 3 "$FAULTY" run mm --samples 1 --threads 1
    exits 2 ranks 3 "$GRIDMARK" run mm --size 2x2x9
    holds err "a block for each of 3 ranks"
}
