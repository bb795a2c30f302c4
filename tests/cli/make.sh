# shellcheck shell=bash
# The make interface, on a copy of the sources with a quick build of its own that the tests share.

unset BUILD BINDIR CLASS BENCH
project=$(dirname "$PWD")/project

build() {
    make --no-print-directory -C "$project" "$@"
}

prepare() {
    [[ ! -d $project ]] || return 0
    mkdir "$project"
    (cd "${root:?}" && cp -R Makefile common config docs scripts tests SP LIFE MM SEARCH ./*.md LICENSE NOTICE "$project")
    [[ ! -d $root/.deps ]] || ln -s "$root/.deps" "$project/.deps"
    # The variables of a stock NPB make.def.
    printf '%s\n' 'FC = gfortran' "FLINK = \$(FC)" 'F_LIB =' 'F_INC =' 'FFLAGS = -O3 -fopenmp' 'CC = cc' \
        "CLINK = \$(CC)" 'C_LIB = -lm' 'C_INC =' 'CFLAGS = -O0 -fopenmp' "CLINKFLAGS = \$(CFLAGS)" 'UCC = gcc' \
        'BINDIR = ../bin' 'RAND = randi8' 'WTIME = wtime.c' 'CUDA = 0' >"$project/config/make.def"
    build all >/dev/null
}

test_class_runs_everything_and_records_it() {
    prepare
    exits 0 build CLASS=s ARGS='--samples 1' RESULTS="$PWD/results"
    equal "$(tail -n 4 out | grep -c verified)" 4
    jq -es 'map(.benchmark) == ["sp", "life", "mm", "search"] and all(.build.cflags == "-O0 -fopenmp")' results/runs.jsonl
    exits 2 build CLASS=F BENCH=sp RESULTS="$PWD/results"
}

test_naming_a_benchmark_only_builds_it() {
    prepare
    exits 0 build LIFE CLASS=s
    lacks out Completed
    equal "$("$project/bin/life.S.x" --samples 2 --json | jq -c '[.benchmark, .class, (.samples | length)]')" '["life","S",2]'
    exits 0 make -C "$project/MM" CLASS=W
    [[ -x $project/bin/mm.W.x ]]
    exits 2 build life CLASS=E
    holds err "no class 'E'"
    [[ ! -e $project/bin/life.E.x ]]
}

test_suite_skips_npbs_other_benchmarks() {
    prepare
    printf '\xEF\xBB\xBF# a suite\r\nft\tS\r\n\r\nsp\tB 4 # big\r  SEARCH a' >suite.def
    exits 0 build suite SUITE="$PWD/suite.def"
    holds err "suite.def:2: skipping ft"
    [[ -x $project/bin/sp.B.x && -x $project/bin/search.A.x ]]
    echo sp >suite.def
    exits 2 build suite SUITE="$PWD/suite.def"
    holds err "suite.def:1: sp needs a class"
}

test_make_tune_feeds_make_class() {
    prepare
    local options=(CLASS=S BENCH=mm RESULTS="$PWD/results" ARGS='--samples 1 --size 20')
    exits 0 build tune "${options[@]}"
    exits 0 build "${options[@]}"
    holds out "Tuned by:"
}

# At class S and with one sample, and without `make test`, which is running.
test_the_readmes_commands_work() {
    need gnuplot
    prepare
    local command count=0
    while read -r command; do
        (cd "$project" && ARGS='--samples 1' THRESHOLD=1000000 TIME_CAP=1 bash -c "$command") >out 2>&1 </dev/null ||
            fail "$command: $(tail out)"
        count=$((count + 1))
    done < <(sed -nE '/make test/d; s/CLASS=[A-Z]/CLASS=S/; s/^    ((make|bin\/gridmark) .*)/\1/p' "$root/README.md" |
        sed "s/baseline'/baseline --steps 2 --samples 1'/")
    equal $count 8
    holds "$project/results/report.html" "data:image/svg+xml"
}

test_an_installed_copy_works_from_any_folder() {
    need gnuplot
    prepare
    exits 0 build install DESTDIR="$PWD/stage" PREFIX=/opt/g
    local prefix=$PWD/stage/opt/g
    unset GRIDMARK
    exits 0 "$prefix/share/gridmark/scripts/sweep.sh" life --size 30 --steps 2 --variant baseline --grid 1,2 \
        --block 8,16 --output pictures
    compgen -G 'pictures/*.svg'
    holds "$prefix/share/man/man1/gridmark.1" "EXIT STATUS"
    # shellcheck source=scripts/completion.bash
    . "$prefix/share/bash-completion/completions/gridmark"
    COMP_WORDS=(gridmark run --backend c) COMP_CWORD=3
    _gridmark "$prefix/bin/gridmark" c --backend
    equal "${COMPREPLY[*]}" "cuda cpu"
    COMP_WORDS=(gridmark sweep l) COMP_CWORD=2
    _gridmark "$prefix/bin/gridmark" l sweep
    equal "${COMPREPLY[*]}" life
}

test_the_manuals_new_benchmark_takes_a_folder_and_a_line() {
    need gnuplot
    prepare
    mkdir "$project/SQUARE"
    awk '/^```$/ {inside = 0} inside; /^```c$/ {inside = 1}' "$root/docs/architecture.md" >"$project/SQUARE/problem.c"
    sed -i 's/^BENCHMARKS := .*/& SQUARE/' "$project/Makefile"
    exits 0 build sweep BENCH=square RESULTS="$PWD/results"
    jq -es 'length == 7 and all(.benchmark == "square" and .verification == "successful")' results/sweeps.jsonl
    compgen -G 'results/plots/*square*.svg'
    "$project/bin/gridmark" run square --record runs.jsonl
    equal "$(gridmark compare runs.jsonl runs.jsonl --json | jq -r .benchmark)" square
}

# Last, because it leaves the shared build out of date.
test_only_what_changed_is_rebuilt() {
    prepare
    exits 0 build
    lacks out LINK
    touch "$project/LIFE/problem.h"
    exits 0 build
    holds out LIFE/problem.c
    lacks out SP/
    exits 0 build build/SP/problem.c.o CFLAGS=-O1
    holds out SP/problem.c
}
