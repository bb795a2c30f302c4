#!/usr/bin/env bash
# Makes sure that dependencies are there. What is missing is unpacked from the distribution's own packages
# into .deps/, without root. Libraries are linked statically from there, so the program does not need it.
#
# usage: deps.sh [--always] NAME...     NAME is jansson, hwloc, gnuplot or jq
#   --always   unpack a library even if the system has it, for a program that is to run on other machines
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

deps=$(cd "$scripts/.." && pwd)/.deps
read -ra cc <<<"${CC:-cc}"
read -ra more_libraries <<<"${C_LIB:-}"

declare -A apt_package=([jansson]=libjansson-dev [hwloc]=libhwloc-dev [gnuplot]=gnuplot-nox [jq]=jq)
declare -A dnf_package=([jansson]=jansson-devel [hwloc]=hwloc-devel [gnuplot]=gnuplot [jq]=jq)
declare -A conda_package=([jansson]=jansson [hwloc]=libhwloc [gnuplot]=gnuplot [jq]=jq)
declare -A probe_call=([jansson]='!json_object()' [hwloc]='hwloc_topology_init(&(hwloc_topology_t){0})')

present() {
    if [[ ${probe_call[$1]:-} ]]; then
        printf '#include <%s.h>\nint main(void) { return %s; }\n' "$1" "${probe_call[$1]}" |
            "${cc[@]}" -x c - "${more_libraries[@]}" -isystem "$deps/include" -L"$deps/lib" -l"$1" -lm \
                -o /dev/null 2>/dev/null
    else
        "$1" --version >/dev/null 2>&1
    fi
}

# apt with its lists and its cache in a private folder, and without the system's hooks, needs no root.
private_apt() {
    apt-get -qq -c "$deps/apt/config" -o Dir::State::Lists="$deps/apt/lists" -o Dir::Cache="$deps/apt" \
        -o Debug::NoLocking=1 -o APT::Sandbox::User="$(id -un)" "$@"
}

update_lists() {
    [[ -z ${updated:-} ]] || return 0
    mkdir -p "$deps"/{apt/lists/partial,apt/archives/partial,bin,include,lib,root} &&
        printf '#clear %s;\n' APT::Update::Post-Invoke APT::Update::Post-Invoke-Success >"$deps/apt/config" &&
        private_apt update && updated=1
}

unpack_downloads() {
    local package
    for package in "$deps"/apt/archives/*.deb; do
        dpkg-deb -x "$package" "$deps/root" && rm "$package" || return
    done
}

# The library's name becomes a linker script for its archive. hwloc's calls libudev, which apt needs too.
unpack_library() {
    (cd "$deps/apt/archives" && private_apt download "${apt_package[$1]}") && unpack_downloads || return
    cp -R "$deps"/root/usr/include/"$1"* "$deps/include" && cp "$deps"/root/usr/lib/*/"lib$1.a" "$deps/lib" || return
    find "$deps"/root/usr/include -mindepth 2 -maxdepth 2 -path "*-linux-*/$1*" -exec cp -R {} "$deps/include" \;
    echo "INPUT(-l:lib$1.a $([[ $1 != hwloc ]] || echo 'AS_NEEDED(-l:libudev.so.1)'))" >"$deps/lib/lib$1.so"
}

# A program comes with those of its own dependencies that the system lacks, and a wrapper that finds them.
unpack_program() {
    private_apt install -y --download-only --reinstall --no-install-recommends "${apt_package[$1]}" >/dev/null &&
        unpack_downloads || return
    cat >"$deps/fonts.conf" <<END
<fontconfig><dir>$deps/root/usr/share/fonts</dir><dir>/usr/share/fonts</dir><cachedir>$deps/fonts</cachedir></fontconfig>
END
    {
        echo '#!/usr/bin/env bash'
        printf 'export LD_LIBRARY_PATH=%q FONTCONFIG_FILE=%q\n' \
            "$(printf '%s:' "$deps"/root/{,usr/}lib/*-linux-*)$deps/root/usr/lib" "$deps/fonts.conf"
        printf 'exec %q "$@"\n' "$(find "$deps/root/usr/bin" -type f -name "$1*" | sed -n 1p)"
    } >"$deps/bin/$1" && chmod +x "$deps/bin/$1"
}

provide() {
    say "unpacking the package ${apt_package[$1]} into $deps"
    command -v apt-get >/dev/null && update_lists || return
    if [[ ${probe_call[$1]:-} ]]; then unpack_library "$1"; else unpack_program "$1"; fi && hash -r && present "$1"
}

always=
for name in "$@"; do
    case $name in
    -h | --help) show_help && exit ;;
    --always) always=1 ;;
    jansson | hwloc | gnuplot | jq)
        { [[ ! $always ]] && present "$name"; } || provide "$name" ||
            die 4 "$name is missing; install it with one of: apt install ${apt_package[$name]}, dnf install ${dnf_package[$name]}, conda install -c conda-forge ${conda_package[$name]}, spack install $name"
        ;;
    *) die 2 "there is no dependency '$name'; there are jansson, hwloc, gnuplot and jq" ;;
    esac
done
