/* The CPU's ceilings, on one thread. */
#include "harness/limits_kernels.h"

#if VECTOR_BYTES == 64
#include <immintrin.h>
#endif

typedef float Floats __attribute__((vector_size(VECTOR_BYTES)));
typedef double Doubles __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t Bits __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t Words __attribute__((vector_size(VECTOR_BYTES), may_alias));

#define LANES_OF(vector) ((int)(sizeof(vector) / sizeof((vector)[0])))

/* Costs no instruction, but the compiler can no longer merge or hoist operations on the vector. */
#ifdef __x86_64__
#define CONCEAL(vector) __asm__ volatile("" : "+v"(vector))
#else
#define CONCEAL(vector) __asm__ volatile("" : "+w"(vector))
#endif

/* Several streams at once keep more of the prefetchers' requests in flight than one does. */
uint64_t ISA_NAME(limit_read)(const uint64_t *words, int64_t count) {
    enum { STREAMS = 8 };
    const Words *vectors = (const Words *)words;
    Words sum = {0};
    int64_t length = count / LANES_OF(sum) / STREAMS;
    for (int64_t i = 0; i < length; i++)
        for (int stream = 0; stream < STREAMS; stream++)
            sum += vectors[stream * length + i];
    uint64_t total = 0;
    for (int lane = 0; lane < LANES_OF(sum); lane++)
        total += sum[lane];
    return total;
}

#define EACH_CHAIN FOR_UNROLLED(i, CHAINS)

/* Defines a function that runs the chains, of which `step` gives the next value of x[i]. */
#define CHAIN_KERNEL(name, Vector, Scalar, step)                                                             \
    static uint64_t name(Scalar scalar) {                                                                    \
        Vector x[CHAINS], sum = {0}, operand = sum + scalar;                                                 \
        EACH_CHAIN x[i] = sum + (Scalar)(i + 1);                                                             \
        for (int round = 0; round < ROUNDS; round++)                                                         \
            EACH_CHAIN {                                                                                     \
                Vector next = step;                                                                          \
                CONCEAL(next);                                                                               \
                CONCEAL(operand);                                                                            \
                x[i] = next;                                                                                 \
            }                                                                                                \
        EACH_CHAIN sum += x[i];                                                                              \
        uint64_t total = 0;                                                                                  \
        for (int lane = 0; lane < LANES_OF(sum); lane++)                                                     \
            total += (uint64_t)sum[lane];                                                                    \
        return total;                                                                                        \
    }

/* x ^ (by & mask) in one instruction. Where there is none with three inputs, the mask is left out. */
PORTABLE Bits flip(Bits x, Bits by, Bits mask) {
#if VECTOR_BYTES == 64
    return (Bits)_mm512_ternarylogic_epi32((__m512i)x, (__m512i)by, (__m512i)mask, 0x78);
#else
    (void)mask;
    return x ^ by;
#endif
}

CHAIN_KERNEL(fp32_chains, Floats, float, x[i] + operand * operand)
CHAIN_KERNEL(fp64_chains, Doubles, double, x[i] + operand * operand)
CHAIN_KERNEL(logic_chains, Bits, uint32_t, flip(x[i], x[(i + 1) % CHAINS], operand))

uint64_t ISA_NAME(limit_chains)(LimitKind kind, uint32_t one) {
    return kind == LIMIT_FP32   ? fp32_chains((float)one)
           : kind == LIMIT_FP64 ? fp64_chains(one)
                                : logic_chains(0 - one);
}
