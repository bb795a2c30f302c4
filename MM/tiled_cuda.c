/* The `tiled` variant, which is also the way of `tuned` where neither the split nor cuBLAS serves. */
#include "tuned_cuda.h"

#if HAVE_CUDA

enum { ENTRIES_4X4, ENTRIES_8X8 };

typedef struct {
    Tiling tiling;
    Slices slices;
} Detail;

static const Knob knobs[] = {
    {"entries", KNOB_CHOICE, "4x4,8x8", "product", "a thread's tile of C in registers, rows x columns"},
    {"block", KNOB_CHOICE, "128,256", "product", "threads in a block"},
    {"depth", KNOB_CHOICE, "8,16", "product", "terms in a tile of shared memory"},
    {"band", KNOB_NUMBER, "1,8,16", "product", "height of the band of tiles in flight"},
    {"slices", KNOB_NUMBER, "1,2,4,16,64", "slices", "parts of K that blocks sum side by side"},
    {0},
};

/* As many as fill the room for blocks, while each has terms enough to repay its share of the adding. */
static int slices_for(int64_t tiles, int64_t room, int64_t terms, int64_t least_terms) {
    return (int)min64(max64(min64(room / tiles, terms / least_terms), 1), MOST_SLICES);
}

Tiling mm_usual_tiling(const Plan *plan) {
    Product product = mm_shape(plan->job);
    int64_t units = plan->device->units;
    int64_t small = divide_up(product.m, 32) * divide_up(product.n, 64),
            large = divide_up(product.m, 64) * divide_up(product.n, 128);
    int slices = slices_for(large, (product.fp64 ? 2 : 3) * units, product.k, 256);
    if (5 * large * slices < 4 * units || product.m <= 32 || product.n <= 64)
        return (Tiling){ENTRIES_4X4, 128, 16, 8, slices_for(small, 4 * units, product.k, 128)};
    return (Tiling){ENTRIES_8X8, 128, product.fp64 ? 8 : 16, 8, slices};
}

void mm_plan_by_tiles(Plan *plan, Tiling tiling) {
    mm_plan_tiled(plan, tiling);
    *PLAN_DETAIL(Detail, plan) = (Detail){tiling, mm_plan_slices(plan, tiling.slices)};
    plan->graph = tiling.slices > 1;
}

void mm_run_by_tiles(Run *run) {
    const Detail *detail = PLAN_DETAIL(const Detail, run->plan);
    mm_run_tiled(run, 0, detail->tiling, mm_slices_target(run, detail->slices), NULL);
    mm_add_slices(run, detail->slices);
}

static void plan_tiled(Plan *plan) {
    Tiling tiling = mm_usual_tiling(plan);
    tiling.entries = plan_choice(plan, "entries", tiling.entries);
    tiling.threads = 128 << plan_choice(plan, "block", tiling.threads == 256);
    tiling.depth = 8 << plan_choice(plan, "depth", tiling.depth == 16);
    tiling.band = (int)min64(plan_number(plan, "band", tiling.band), 1 << 20);
    tiling.slices = mm_choose_slices(plan, tiling.slices);
    mm_plan_by_tiles(plan, tiling);
}

const Variant mm_tiled_cuda = {
    .name = "tiled",
    .backend = BACKEND_CUDA,
    .summary = "tiles in shared memory and registers, on the fp32 or fp64 pipe",
    .knobs = knobs,
    .plan = plan_tiled,
    .run = mm_run_by_tiles,
    .method = mm_plain_method,
};

#endif
