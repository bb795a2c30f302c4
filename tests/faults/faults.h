/* Planted faults. The test programs are linked so that every run passes through tests/faults/plant.c,
 * which applies the fault named in the environment variable GRIDMARK_FAULT. bin/gridmark has none of it. */
#pragma once

#include "harness/seam.h"

/* tests/faults/NAME.c defines `const Fault NAME_faults[]`, ending with a zeroed one. The tests expect the
 * verifier to reject each of them. */
typedef struct {
    const char *name;
    void (*spoil)(Run *run); /* after a correct run, off any graph; uses device_read() and device_write() */
} Fault;

const Fault *faults_of(const Benchmark *benchmark);
