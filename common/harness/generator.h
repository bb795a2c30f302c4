/* SplitMix64 with random access, so that input is the same on every back end, thread and rank count. */
#pragma once

#include "platform/portable.h"

#define INPUT_SEED UINT64_C(314159265)

PORTABLE uint64_t draw(uint64_t seed, uint64_t stream, uint64_t index) {
    uint64_t z = seed + ((stream << 56) + index + 1) * UINT64_C(0x9E3779B97F4A7C15);
    z = (z ^ (z >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    z = (z ^ (z >> 27)) * UINT64_C(0x94D049BB133111EB);
    return z ^ (z >> 31);
}

/* The checksum of a set of indices is the sum of these terms, modulo 2^64. */
PORTABLE uint64_t checksum_term(uint64_t index) {
    return draw(0, 0, index);
}
