# shellcheck shell=bash
# What the black-box tests in tests/cli/ use. Each function named test_* runs in an empty folder of its own,
# under `set -e`, with every GPU hidden. $root is the checkout, $GRIDMARK the program, and $FAULTY the same
# program with the faults of tests/faults/, which GRIDMARK_FAULT chooses.

: "${root:?}" "${GRIDMARK:?}" "${FAULTY:?}"

gridmark() {
    "$GRIDMARK" "$@"
}

fail() {
    echo "$*" >&2
    exit 1
}

skip() {
    echo "$*" >&2
    exit 77
}

need() {
    command -v "$1" >/dev/null || skip "no $1"
}

need_mpi() {
    [[ ${MPI:-0} == 1 ]] || skip "this build has no MPI"
}

# Shows the GPUs again.
use_gpu() {
    [[ ${have_gpu:-} ]] || skip "no GPU"
    if [[ ${visible_gpus:?} == all ]]; then unset CUDA_VISIBLE_DEVICES; else export CUDA_VISIBLE_DEVICES=$visible_gpus; fi
}

# ranks COUNT COMMAND...: mpiexec, as any user and on any number of cores.
ranks() {
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1 \
        PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_mpi_yield_when_idle=1 \
        timeout 120 mpiexec -np "$@"
}

# exits CODE COMMAND...: runs the command with its output in ./out and its messages in ./err.
exits() {
    local expected=$1 status=0
    shift
    "$@" >out 2>err || status=$?
    [[ $status == "$expected" ]] || fail "exit $status, not $expected, from: $*"$'\n'"$(tail -n 20 out err)"
}

# refuses CODE WORDS COMMAND...: the command ends with that code and one line that holds the words.
refuses() {
    exits "$1" "${@:3}"
    [[ $(wc -l <err) == 1 ]] || fail "not one line from ${*:3}: $(cat err)"
    holds err "$2"
}

holds() {
    grep -qF -- "$2" "$1" || fail "no '$2' in $1: $(head -c 3000 "$1")"
}

lacks() {
    ! grep -qF -- "$2" "$1" || fail "'$2' is in $1: $(head -c 3000 "$1")"
}

equal() {
    [[ $1 == "$2" ]] || fail "got '$1', expected '$2'"
}
