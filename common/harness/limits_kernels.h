/* The kernels behind the ceilings. Each adds what it computed to a total, which shows that it did the work.
 */
#pragma once

#include "harness/limits.h"

BEGIN_C

/* An arithmetic ceiling keeps CHAINS independent operations in flight in each lane, enough to hide any
 * pipe's latency, for ROUNDS rounds. Chain i starts as i + 1. A round of fp32 or fp64 adds one * one to each;
 * a round of logic flips each by the bits of the next. A lane's result is the sum of its chains. */
enum { CHAINS = 12, ROUNDS = 8192 };

typedef struct {
    uint32_t one; /* which the compiler cannot know */
    uint64_t *total;
} ChainArgs;

/* The number of words is a multiple of this. */
enum { READ_GRAIN = 1 << 16 };

typedef struct {
    const uint64_t *words;
    int64_t count;
    uint64_t *total;
} ReadArgs;

typedef struct {
    void (*read)(const Device *device, ReadArgs args, Error *error);

    /* Returns how many lanes it ran. */
    int64_t (*chains)(const Device *device, LimitKind kind, ChainArgs args, Error *error);

    /* The theoretical rate, or 0 where it is not known. */
    double (*peak)(const Device *device, LimitKind kind);
} LimitKernels;

extern const LimitKernels cpu_limit_kernels, cuda_limit_kernels;

/* One thread's share on the CPU. */
ISA_DECLARE(uint64_t, limit_read, (const uint64_t *words, int64_t count));
ISA_DECLARE(uint64_t, limit_chains, (LimitKind kind, uint32_t one));

END_C
