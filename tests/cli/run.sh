# shellcheck shell=bash
# gridmark run: the report, the records, the exit codes, and where threads run.

test_report_has_npbs_lines() {
    exits 0 gridmark run sp
    grep -qP 'Verification\s+=\s+SUCCESSFUL' out
    grep -qP 'Mop/s total\s+=\s+[0-9.]+$' out
    grep -qP 'Time in seconds =\s+[0-9.]+$' out
    equal "$(sed -n '/Benchmark Completed/,/Compile date/p' out | cut -c1-18 | tr '\n' '|')" \
        " SP Benchmark Comp| Class           =| Size            =| Iterations      =| Time in seconds =| Total threads   =| Avail threads   =| Mop/s total     =| Mop/s/thread    =| Operation type  =| Verification    =| Version         =| Compile date    =|"
    holds out " Size            =             12x  12x  12"
}

test_own_lines_repeat_no_npb_label() {
    exits 0 gridmark run life
    equal "$(grep -c ' = \|= ' out)" 12
    holds out "cpu, "
    grep -qE 'Device: .*(hides every GPU|build has no CUDA)' out
}

test_all_four_end_with_a_table() {
    exits 0 timeout 20 "$GRIDMARK" run
    equal "$(grep -c 'Benchmark Completed' out)" 4
    equal "$(tail -n 4 out | awk '/verified +cpu/ {printf "%s ", $1}')" "sp life mm search "
    equal "$(ls)" $'err\nout'
}

test_record_holds_the_measurement() {
    exits 0 gridmark run life --samples 3 --record runs.jsonl --label 'say "é"'
    exits 0 gridmark run life --size 70x9 --steps 2 --record runs.jsonl --json
    equal "$(jq -c '[.schema, .kind, .benchmark, .class, .size, .steps, .backend, .verification, .label]' runs.jsonl)" \
        '[1,"run","life","S",[250,190],100,"cpu","successful","say \"é\""]
[1,"run","life","U",[70,9],2,"cpu","successful",null]'
    head -n 1 runs.jsonl | jq -e '.seconds == (.samples | sort[1]) and .result.population == 4598
        and (.mops * .seconds - 4.75 | fabs) < 1e-9 and .build.version and .machine.binding'
    equal "$(cat out)" "$(tail -n 1 runs.jsonl)"
}

test_values_of_a_class_are_that_class() {
    equal "$(gridmark run life --size 250x190 --steps 100 --samples 1 --json | jq -r .class)" S
    equal "$(gridmark run life --class s --steps 99 --samples 1 --json | jq -r .class)" U
}

test_wrong_answer_exits_3_without_a_rate() {
    local benchmark
    for benchmark in sp life mm search; do
        GRIDMARK_FAULT=untouched refuses 3 "wrong answer" "$FAULTY" run $benchmark --record runs.jsonl
        grep -qP 'Verification\s+=\s+UNSUCCESSFUL' out
        lacks out "Mop/s"
    done
    jq -es 'length == 4 and all(.verification == "failed" and .seconds == null and .mops == null)' runs.jsonl
}

test_bad_sizes_are_refused_by_name() {
    local size
    for size in 0 -1 1e30 99999999999999999999 12x 12x12x12x12 ''; do
        refuses 2 "--size must be" gridmark run sp --size "$size"
        holds err "'$size'"
    done
    refuses 2 "4294967296x4294967296 is too large" gridmark run life --size 4294967296
    refuses 2 "5x5x5 is too small" gridmark run sp --size 5
    refuses 2 "has 2 numbers" gridmark run mm --size 4x4
    refuses 2 "--steps must be" gridmark run sp --steps 0
    refuses 2 "--dt must be" gridmark run sp --dt nan
}

test_mistakes_get_the_valid_names() {
    refuses 2 "sp, life, mm, search" gridmark run lfe
    refuses 2 "--class, --size" gridmark run --clss A
    refuses 2 "run, list, sweep" gridmark rn
    refuses 2 "S, W, A, B, C, D, and U" gridmark run life --class E
    refuses 2 "baseline" gridmark run life --variant vendor
    refuses 2 "no knob 'rows'; the variant has" gridmark run life --variant baseline --set rows=4
    refuses 2 "generic,avx2,avx512" gridmark run life --set isa=mmx
    refuses 2 "LIFE takes no --precision" gridmark run life --precision fp64
    refuses 2 "--label needs a value" gridmark run --label
    refuses 4 "cannot run on a GPU" gridmark run --backend cuda
}

test_a_class_too_large_is_refused_at_once() {
    refuses 4 "SP class F needs" timeout 10 "$GRIDMARK" run sp --class F
    grep -qE '\([0-9]{13} bytes\), and the host has .* \([0-9]+ bytes\) free' err
}

test_failed_writes_are_errors() {
    refuses 2 "cannot write missing/runs.jsonl" gridmark run life --record missing/runs.jsonl
    # shellcheck disable=SC2016 # the inner shell expands it
    refuses 4 "standard output" bash -c '"$GRIDMARK" run life >/dev/full'
}

test_section_timers_name_npbs_phases() {
    touch timer.flag
    exits 0 gridmark run sp --variant baseline --samples 1 --record runs.jsonl
    equal "$(jq -r '.sections | keys_unsorted | join(" ")' runs.jsonl)" \
        "rhs txinvr xsolve ninvr ysolve pinvr zsolve tzetar add"
    grep -qE '^  tzetar +: +[0-9.]+ ' out
    rm timer.flag
    NPB_TIMER_FLAG=1 gridmark run sp --samples 1 --json | jq -e .sections
    gridmark run sp --samples 1 --json | jq -e '.sections == null'
}

given_processors() {
    grep -oP 'Cpus_allowed_list:\s*\K.*' /proc/self/status
}

test_taskset_gives_one_thread_on_that_core() {
    local last
    last=$(given_processors | grep -oE '[0-9]+$')
    equal "$(taskset -c "$last" "$GRIDMARK" run life --json | jq -c '[.threads, .machine.binding]')" "[1,\"$last\"]"
}

test_threads_get_a_core_each() {
    gridmark run life --json | jq -e '.threads == (.machine.binding | split(" ") | map(tonumber) | unique | length)'
    equal "$(OMP_NUM_THREADS=3 gridmark run life --json | jq .threads)" 3
    equal "$(OMP_NUM_THREADS=3 gridmark run life --threads 1 --json | jq .threads)" 1
    equal "$(OMP_PROC_BIND=false gridmark run life --threads 1 --json | jq -r .machine.binding)" "$(given_processors)"
}

test_fresh_processes_get_every_core_under_openmp_binding() {
    local cores
    cores=$(gridmark run life --json | jq .machine.cores)
    ((cores > 1)) || skip "one core"
    OMP_PROC_BIND=spread exits 0 gridmark run life --processes 2 --json
    jq -es --argjson cores "$cores" '(map(.run) | unique | length) == 2 and all(.machine.cores == $cores
        and .threads == (.machine.binding | split(" ") | unique | length))' out
}

test_a_decimal_comma_locale_changes_nothing() {
    localedef -i de_DE -f UTF-8 ./de_DE.UTF-8 2>/dev/null || skip "no locale sources"
    local german=(env LOCPATH="$PWD" LC_ALL=de_DE.UTF-8)
    equal "$("${german[@]}" printf %.1f 1)" 1,0
    exits 0 "${german[@]}" "$GRIDMARK" run sp --dt 0.015 --record runs.jsonl
    grep -qE 'Time in seconds = +0\.[0-9]+$' out
    equal "$(grep -cE '[0-9],[0-9]' out)" 0
    jq -e '.dt == 0.015 and .class == "S"' runs.jsonl
}

test_progress_shows_only_on_a_terminal() {
    need script
    export GRIDMARK_FAULT=slow
    script -qec "'$FAULTY' run life --samples 40" terminal >/dev/null
    grep -qE 'LIFE class S, sampling \[#* *\] [0-9]+ s left' terminal
    exits 0 "$FAULTY" run life --samples 30
    equal "$(cat err)" ""
}

test_several_ranks_need_an_mpi_build() {
    [[ ${MPI:-0} == 0 ]] || skip "this build has MPI"
    OMPI_COMM_WORLD_SIZE=4 refuses 4 "one of 4 ranks" gridmark run life
    equal "$(cat out)" ""
}

test_list_and_topo() {
    exits 0 gridmark list sp
    grep -qE '^  E +1020x1020x1020 +500 +0.0001 .* GB' out
    holds out "baseline on cpu"
    exits 0 gridmark topo
    holds out "on processors $(given_processors);"
}

test_every_command_has_help_with_an_example() {
    local command
    for command in $(gridmark help | awk '/^  [a-z]/ {print $1}'); do
        exits 0 gridmark "$command" --help
        holds out "example: gridmark $command"
    done
    gridmark --version | grep -qE '^gridmark [0-9]+\.[0-9]+\.[0-9]+$'
}
