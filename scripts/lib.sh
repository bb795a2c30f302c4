# shellcheck shell=bash
# What Gridmark's scripts share. Sourcing it sets `scripts`, their folder, and defines the helpers below.

export LC_ALL=C
scripts=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")" && pwd)
PATH=$PATH:$scripts/../.deps/bin # which deps.sh may be about to make

# say MESSAGE: one line on standard error.
say() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
}

# die CODE MESSAGE: says it and exits with one of Gridmark's exit codes.
die() {
    say "${*:2}"
    exit "$1"
}

# Prints the comment that opens the calling script.
show_help() {
    sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"
}

# Sets GRIDMARK, unless it is set already, to the program of this checkout or installation.
find_gridmark() {
    local candidate
    for candidate in "$scripts/../bin/gridmark" "$scripts/../../../bin/gridmark"; do
        if [[ -z ${GRIDMARK:-} && -x $candidate ]]; then
            GRIDMARK=$(readlink -f "$candidate")
        fi
    done
    command -v "${GRIDMARK:-}" >/dev/null ||
        die 4 "cannot find the program ${GRIDMARK:-gridmark}: run make, or set GRIDMARK to its path"
}
