/* Conway's rule as a circuit of three-input gates, for all the bits of a word at once.
 *
 * A cell's 3 x 3 block is three triples of cells. Each triple is summed once (2 gates) and serves three
 * cells. Two adjacent cells have two triples in common, which are merged once for both (3 gates); 4 more
 * gates finish each cell. That is 7.5 gates a cell. Define Word first: 32 bits, or a vector of them. */
#pragma once

#include "platform/portable.h"

/* AVX-512 overwrites a gate's first input, so that is one with no later use. */
#define PARITY(a, b, c) (((a) ^ (b)) ^ (c))
#define MAJORITY(a, b, c) (((a) & (b)) | (((a) ^ (b)) & (c)))
#define MAJORITY_LAST_INVERTED(a, b, c) (MAJORITY(a, b, c) ^ ((a) ^ (b)))
#define EXACTLY_ONE(a, b, c) (PARITY(a, b, c) & ~((a) & (b)))
#define FIRST_AND_EITHER(a, b, c) ((a) & ((b) | (c)))

/* Where a gate is one instruction it is asked for by its truth table, since compilers regroup formulas. */
#define TRUTH_TABLE(formula) (formula(0xf0, 0xcc, 0xaa) & 0xff)

#if defined(__CUDA_ARCH__)
template <int table> static __device__ __forceinline__ Word look_up(Word a, Word b, Word c) {
    Word result;
    asm("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(result) : "r"(a), "r"(b), "r"(c), "n"(table));
    return result;
}
#define GATE(formula, a, b, c) look_up<TRUTH_TABLE(formula)>(a, b, c)
#elif defined(VECTOR_BYTES) && VECTOR_BYTES == 64
#include <immintrin.h>
#define GATE(formula, a, b, c)                                                                               \
    (Word) _mm512_ternarylogic_epi32((__m512i)(a), (__m512i)(b), (__m512i)(c), TRUTH_TABLE(formula))
#else
#define GATE(formula, a, b, c) formula(a, b, c)
#endif

/* The number of live cells in a triple. */
typedef struct {
    Word ones, twos;
} Triple;

PORTABLE Triple triple_of(Word a, Word b, Word c) {
    Triple triple = {GATE(PARITY, a, b, c), GATE(MAJORITY, a, b, c)};
    return triple;
}

/* Two triples, merged so that for any third, `twos + carry + third.twos` is 1 just when the block holds 3
 * or 4 live cells. The carry is the majority of `low`, `high` and `third.ones`. The one exception is a
 * block of 2 with both shared triples empty; there the cell is dead and the count even, so it stays dead. */
typedef struct {
    Word first_ones, second_ones;
    Word twos, low, high;
} Shared;

PORTABLE Shared share(Triple first, Triple second) {
    Word low = GATE(MAJORITY_LAST_INVERTED, first.twos, second.twos, first.ones);
    Shared shared = {first.ones, second.ones, GATE(MAJORITY, first.twos, second.twos, first.ones), low,
                     GATE(MAJORITY, first.ones, second.ones, low)};
    return shared;
}

/* The next state of `cell`, which is the middle of either shared triple; `third` is on its other side.
 * A block of 3 gives life, and a block of 4 keeps it. */
PORTABLE Word next_state(Word cell, Shared shared, Triple third) {
    Word carry = GATE(MAJORITY, shared.low, shared.high, third.ones);
    Word three_or_four = GATE(EXACTLY_ONE, carry, shared.twos, third.twos);
    Word odd = GATE(PARITY, shared.first_ones, shared.second_ones, third.ones);
    return GATE(FIRST_AND_EITHER, three_or_four, odd, cell);
}
