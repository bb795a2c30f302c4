# shellcheck shell=bash
# What ab.sh and baseline.sh share: running fresh processes until a comparison is decided.

# shellcheck source=scripts/lib.sh
source "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/lib.sh"

threshold=${THRESHOLD:-3%}
time_cap=${TIME_CAP:-120}
keep=
report_options=()
operands=()
wrong_answer=false
readonly least_rounds=3

# Reads the leading options, leaves the rest in `operands`, and makes the scratch folder `work`.
start_sampling() {
    while [[ ${1:-} == -* ]]; do
        case $1 in
        -h | --help) show_help && exit 0 ;;
        --json) report_options+=("$1") ;;
        --*=*) set -- "" "${1%%=*}" "${1#*=}" "${@:2}" ;;
        --threshold | --time-cap | --format | --keep)
            (($# > 1)) || die 2 "$1 needs a value"
            case $1 in
            --threshold) threshold=$2 ;;
            --time-cap) time_cap=$2 ;;
            --format) report_options+=("$1" "$2") ;;
            --keep) keep=$2 ;;
            esac
            shift
            ;;
        *) die 2 "unknown option $1; the options are --threshold, --time-cap, --format, --json and --keep" ;;
        esac
        shift
    done
    # shellcheck disable=SC2034 # read by the scripts that source this one
    operands=("$@")
    [[ $time_cap =~ ^(0|[1-9][0-9]{0,8})$ ]] || die 2 "the time cap must be a whole number of seconds, not '$time_cap'"

    find_gridmark
    work=$(mktemp -d) || die 4 "cannot make a temporary folder"
    trap 'rm -rf "$work"' EXIT
    : >"$work/old.jsonl"
    : >"$work/new.jsonl"
    # Bad options are refused now, not after minutes of measuring.
    "$GRIDMARK" compare "$work/old.jsonl" "$work/new.jsonl" --threshold "$threshold" "${report_options[@]}" 2>"$work/messages"
    (($? == 5)) || die 2 "$(<"$work/messages")"
    [[ -z $keep ]] || mkdir -p -- "$keep" || die 2 "cannot make the folder $keep"
}

# Whether a command line ends in a call of Gridmark or of an NPB program. The first prints records if --json is
# added, and the second ignores it; any other command's report is read as an NPB log.
takes_json() {
    local pattern='(^|[ /"'\''])(gridmark[^/ ]*|[^/ ]*\.x["'\'']?)( [^;|&<>#()'$'\n'']*)?$'
    [[ $1 =~ $pattern ]]
}

# run_once SIDE NAME COMMAND...: one fresh process, whose records are added to those of SIDE.
run_once() {
    local file=$work/$1.jsonl name=$2 status=0
    "${@:3}" >"$work/output" 2>"$work/messages" </dev/null || status=$?
    if ((status != 0)); then
        cat "$work/messages" >&2
        ((status == 3)) || die $((status == 2 || status == 126 || status == 127 ? 2 : 4)) "'$name' ended with exit code $status"
        wrong_answer=true
    fi
    grep -a '^{"' "$work/output" >>"$file" && return
    # The added line tells apart two runs whose reports happen to agree to the letter.
    { echo "run $work $RANDOM $RANDOM" && cat "$work/output"; } | "$GRIDMARK" export - >>"$file" 2>/dev/null ||
        die 2 "'$name' printed neither records nor an NPB result block"
}

# Compares the two sides for the `look`th time.
compare_sides() {
    "$GRIDMARK" compare "$work/old.jsonl" "$work/new.jsonl" --threshold "$threshold" --look "$look" "$@"
}

# Whether more processes could not change the exit code of a comparison with these options.
is_decided() {
    compare_sides --json "$@" >"$work/rows" 2>/dev/null
    (($? != 5)) || ! grep -q '"more_runs":' "$work/rows"
}

# sample ROUNDS ROUND TEST...: calls ROUND that many times, then half as often again and again, until TEST
# succeeds. Returns 1 if the time cap ended it first. The few looks keep the price of looking again small.
sample() {
    local due=$1 started=$SECONDS rounds=0
    for ((look = 1; ; look++)); do
        while ((rounds < due)); do
            "$2"
            rounds=$((rounds + 1))
            "$wrong_answer" && return 0
            ((rounds < least_rounds || SECONDS - started < time_cap)) || break
        done
        "${@:3}" && return 0
        if ((SECONDS - started >= time_cap)); then
            say "stopped by the time cap of $time_cap s after $rounds runs; --time-cap or TIME_CAP= raises it"
            return 1
        fi
        due=$((due + (due + 1) / 2))
        say "not yet decided after $rounds runs; going on to $due"
    done
}

# Adds both sides' records to old.jsonl and new.jsonl in the folder that --keep names.
keep_records() {
    [[ -n $keep ]] || return 0
    local side
    for side in old new; do
        cat "$work/$side.jsonl" >>"$keep/$side.jsonl" || die 4 "cannot write $keep/$side.jsonl"
    done
}
