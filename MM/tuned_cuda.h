/* The GPU's ways to a product, among which `tuned` chooses. */
#pragma once

#include "problem.h"

BEGIN_C

/* The tiled kernel, on the fp32 or fp64 pipe. */
typedef struct {
    int entries; /* a thread's register tile: an index into TILED_ENTRIES */
    int threads, depth, band;
} Tiling;

#define TILED_ENTRIES "4x4,8x8"

Tiling mm_usual_tiling(const Plan *plan);

/* Returns the launch's index. */
int mm_plan_tiled(Plan *plan, Tiling tiling);

/* The kernel does nothing if `needless` points to a nonzero number in the device's memory. */
void mm_run_tiled(Run *run, int launch, Tiling tiling, const int *needless);

/* The split product, on tensor cores, for fp32. It uses the plan's detail and the knobs in tuned_cuda.c. */
bool mm_split_pays(const Plan *plan);
void mm_plan_split(Plan *plan);
void mm_run_split(Run *run);
const char *mm_split_method(Run *run);

END_C
