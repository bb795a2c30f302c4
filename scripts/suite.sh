#!/usr/bin/env bash
# Prints the programs that an NPB suite.def asks for. A line is a name, a class and perhaps a process count.
# usage: suite.sh SUITE BINDIR BENCHMARK...
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

suite=$1 bindir=$2
shift 2
[[ -r $suite ]] || die 2 "cannot read $suite"
number=0
while read -r name class _; do
    number=$((number + 1))
    if [[ -z $name ]]; then
        continue
    elif [[ " ${*,,} " != *" ${name,,} "* ]]; then
        say "$suite:$number: skipping $name, which is not one of Gridmark's benchmarks"
    elif [[ $class == [A-Za-z] ]]; then
        echo "$bindir/${name,,}.${class^^}.x"
    else
        die 2 "$suite:$number: $name needs a class, as in '$name A'"
    fi
done < <(sed -e '1s/^\xEF\xBB\xBF//' -e 's/\r*$//' -e 's/#[^\r]*//g' -e 's/\r/\n/g' "$suite" && echo)
