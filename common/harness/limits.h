/* The hardware's ceilings, measured, and the least time that they allow a job. */
#pragma once

#include "harness/seam.h"

BEGIN_C

/* After the two bandwidths, these are in the order of Pipe. */
typedef enum {
    LIMIT_READ,
    LIMIT_COPY,
    LIMIT_FP32,
    LIMIT_FP64,
    LIMIT_TENSOR_FP16,
    LIMIT_TENSOR_FP64,
    LIMIT_LOGIC,
    LIMIT_COUNT
} LimitKind;

static inline LimitKind limit_of_pipe(Pipe pipe) {
    return (LimitKind)(LIMIT_FP32 + (pipe - PIPE_FP32));
}

extern const char *const limit_names[LIMIT_COUNT];

enum { LIMIT_SAMPLES = 15 };

typedef struct {
    double amount;                 /* bytes or operations in one pass */
    double samples[LIMIT_SAMPLES]; /* seconds for one pass */
    int sample_count;
    double rate; /* bytes or operations a second, from the median; 0 if it was not measured */
    double peak; /* the theoretical rate; 0 where it is not known */
    char method[96];
    Error error; /* why it was not measured */
} Limit;

/* Measures one ceiling and checks what its kernel computed. `quick` takes a few milliseconds of samples. */
Limit limit_measure(const Device *device, LimitKind kind, bool quick);

/* The ceilings of one device, as far as they have been needed. Starts zeroed. */
typedef struct {
    bool tried[LIMIT_COUNT];
    double rates[LIMIT_COUNT];
} Ceilings;

typedef struct {
    double seconds;
    const char *limit; /* one of limit_names */
} Bound;

/* The least time for `demand` and the limit that sets it, after a quick measurement of the ceilings that it
 * needs and `ceilings` lacks. Zeroed if one of them cannot be measured. It allocates a few gigabytes. */
Bound limits_bound(const Device *device, Ceilings *ceilings, Demand demand);

END_C
