#!/usr/bin/env bash
# Prints the C file that tells the program how it was built.
# usage: build-facts.sh VERSION COMMIT CC CFLAGS NVCC CUDA_ARCH
set -euo pipefail

fact() {
    local text=${2//\\/\\\\}
    printf '    {"%s", "%s"},\n' "$1" "${text//\"/\\\"}"
}

read -ra cc <<<"$3"
read -ra nvcc <<<"$5"
echo "const char gridmark_version[] = \"$1\";"
echo 'const char *const build_facts[][2] = {'
fact version "$1"
[[ $2 == *Format:* ]] || fact commit "$2"
fact date "$(LC_ALL=C date -u -d "@${SOURCE_DATE_EPOCH:-$(date +%s)}" '+%d %b %Y')"
fact cc "$("${cc[@]}" --version | sed -n 1p)"
fact cflags "$4"
[[ -z $5 ]] || fact nvcc "$("${nvcc[@]}" --version | sed -n 's/.*release.* V//p')"
fact cuda_arch "$6"
echo '    {0}};'
