/* A probe loads one part of a device as fully as it can, pass after pass. */
#pragma once

#include "harness/limits_kernels.h"

BEGIN_C

typedef struct {
    const Device *device;
    const LimitKernels *kernels;
    LimitKind kind;
    Limit *limit;     /* prepare() and pass() set its amount and method; errors go here too */
    void *buffers[3]; /* the caller frees them */
    int64_t size;     /* words, lanes, or a matrix's order */
    int64_t passes;   /* so far; the caller counts them */
} Probe;

typedef struct {
    void (*prepare)(Probe *probe);
    void (*pass)(Probe *probe);
    bool (*is_right)(Probe *probe); /* judges what all the passes computed */
} ProbeKind;

extern const ProbeKind memory_probe, chain_probe, tensor_probe;

END_C
