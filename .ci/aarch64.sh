#!/usr/bin/env bash
# Cross-compiles for aarch64 and verifies class S under qemu, with Debian's arm64 libraries unpacked here.
set -euo pipefail
cd "$(dirname "$0")/.."

arm=$PWD/build/aarch64
mkdir -p "$arm"/{lists/partial,packages}
apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::State::Lists=$arm/lists"
    -o "Dir::Cache=$arm" -o APT::Sandbox::User=root)
"${apt[@]}" update
(cd "$arm/packages" && "${apt[@]}" download libjansson-dev libjansson4 libhwloc-dev libhwloc15 libudev1)
for package in "$arm"/packages/*.deb; do
    dpkg-deb -x "$package" "$arm/root"
done

include=$arm/root/usr/include
lib=$arm/root/usr/lib/aarch64-linux-gnu
make CC=aarch64-linux-gnu-gcc CUDA=0 BUILD="$arm" BINDIR="$arm" \
    C_INC="-isystem $include -isystem $include/aarch64-linux-gnu" C_LIB="-L$lib -Wl,-rpath,$lib"
qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH="$lib" "$arm/gridmark" run --samples 1 | tail -n 5
