/* SP's arithmetic on vectors, a point a lane, for files that are compiled once for each instruction set. */
#pragma once

#include "scheme.h"

enum { LANES = VECTOR_BYTES / sizeof(double) };

typedef double Vector __attribute__((vector_size(VECTOR_BYTES)));
typedef int64_t Mask __attribute__((vector_size(VECTOR_BYTES)));

#ifdef __x86_64__
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#if VECTOR_BYTES == 64

/* The divider takes 16 cycles for a vector this wide. A 14-bit estimate times the first four terms of the
 * series for its error is as exact, and takes 3. */
PORTABLE Vector reciprocal(Vector x) {
    Vector guess = _mm512_rcp14_pd(x), error = 1.0 - x * guess;
    Vector better = guess + guess * error;
    return better + better * (error * error);
}

PORTABLE Vector reciprocal_root(Vector x) {
    Vector guess = _mm512_rsqrt14_pd(x), error = 1.0 - x * guess * guess;
    return guess + guess * error * (0.5 + error * (0.375 + error * 0.3125));
}

#define SP_RECIPROCAL(x) reciprocal(x)
#define SP_RSQRT(x) reciprocal_root(x)
#elif VECTOR_BYTES == 32
#define SP_RSQRT(x) (1.0 / _mm256_sqrt_pd(x))
#elif defined(__x86_64__)
#define SP_RSQRT(x) (1.0 / _mm_sqrt_pd(x))
#else
#define SP_RSQRT(x) (1.0 / (Vector){sqrt((x)[0]), sqrt((x)[1])})
#endif

#define SP_REAL Vector
#include "physics.h"

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (Mask){__VA_ARGS__})
#endif

/* Trades the odd runs of `run` lanes in `a` for the even ones in `b`. */
PORTABLE void trade_runs(Vector *a, Vector *b, int run) {
    Vector x = *a, y = *b;
#if VECTOR_BYTES == 64
    *a = run == 1   ? SHUFFLE(x, y, 0, 8, 2, 10, 4, 12, 6, 14)
         : run == 2 ? SHUFFLE(x, y, 0, 1, 8, 9, 4, 5, 12, 13)
                    : SHUFFLE(x, y, 0, 1, 2, 3, 8, 9, 10, 11);
    *b = run == 1   ? SHUFFLE(x, y, 1, 9, 3, 11, 5, 13, 7, 15)
         : run == 2 ? SHUFFLE(x, y, 2, 3, 10, 11, 6, 7, 14, 15)
                    : SHUFFLE(x, y, 4, 5, 6, 7, 12, 13, 14, 15);
#elif VECTOR_BYTES == 32
    *a = run == 1 ? SHUFFLE(x, y, 0, 4, 2, 6) : SHUFFLE(x, y, 0, 1, 4, 5);
    *b = run == 1 ? SHUFFLE(x, y, 1, 5, 3, 7) : SHUFFLE(x, y, 2, 3, 6, 7);
#else
    (void)run;
    *a = SHUFFLE(x, y, 0, 2);
    *b = SHUFFLE(x, y, 1, 3);
#endif
}

/* Transposes a square of LANES vectors. Steps are in vectors. */
PORTABLE void transpose(Vector *to, int64_t to_step, const Vector *from, int64_t from_step) {
    Vector square[LANES];
    FOR_UNROLLED(row, LANES)
        square[row] = from[row * from_step];
    FOR_UNROLLED(level, 3) {
        UNROLLED
        for (int row = 0, run = 1 << level; row < LANES; row++) {
            if (run < LANES && !(row & run))
                trade_runs(&square[row], &square[row | run], run);
        }
    }
    FOR_UNROLLED(row, LANES)
        to[row * to_step] = square[row];
}

PORTABLE Mask first_lanes(int64_t count) {
    Mask mask;
    for (int lane = 0; lane < LANES; lane++)
        mask[lane] = lane < count ? -1 : 0;
    return mask;
}

PORTABLE Vector masked(Vector value, Mask mask) {
    return (Vector)((Mask)value & mask);
}
