/* The GPU's ways to a product, among which `tuned` chooses. */
#pragma once

#include "problem.h"

BEGIN_C

/* A small C has too few tiles to fill a GPU. Then blocks also divide K, each slice's product goes to a matrix
 * of its own, and a last launch adds them up. */
enum { MOST_SLICES = 1024 };

typedef struct {
    int count, launch;
    int64_t offset; /* of the matrices in the scratch */
} Slices;

/* After the product's launches. One slice needs nothing, and its target is C itself. */
Slices mm_plan_slices(Plan *plan, int count);
void *mm_slices_target(const Run *run, Slices slices);
void mm_add_slices(Run *run, Slices slices);

/* The knob `slices`. */
static inline int mm_choose_slices(Plan *plan, int usual) {
    int64_t count = plan_number(plan, "slices", usual);
    if (count > MOST_SLICES)
        error_set(plan->error, EXIT_USAGE, "slices is %d at most", MOST_SLICES);
    return (int)min64(count, MOST_SLICES);
}

/* The tiled kernel, on the fp32 or fp64 pipe. */
typedef struct {
    int entries; /* a thread's register tile: 0 for 4 x 4, and 1 for 8 x 8 */
    int threads, depth, band, slices;
} Tiling;

Tiling mm_usual_tiling(const Plan *plan);

/* The whole product by the tiled kernel. They use the plan's detail. */
void mm_plan_by_tiles(Plan *plan, Tiling tiling);
void mm_run_by_tiles(Run *run);

/* The kernel alone. Returns the launch's index. */
int mm_plan_tiled(Plan *plan, Tiling tiling);

/* The kernel does nothing if `needless` points to a nonzero number in the device's memory. */
void mm_run_tiled(Run *run, int launch, Tiling tiling, void *target, const int *needless);

/* The split product, on tensor cores, for fp32. It uses the plan's detail and the knobs in tuned_cuda.c. */
bool mm_split_pays(const Plan *plan);
void mm_plan_split(Plan *plan);
void mm_run_split(Run *run);
const char *mm_split_method(Run *run);

END_C
