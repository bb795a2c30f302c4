/* The GPU's `tuned` variant takes the split product where that pays, and otherwise cuBLAS, which is hard to
 * beat on the fp32 pipe and in fp64. Without cuBLAS it takes the tiled kernel. */
#include "tuned_cuda.h"

#if HAVE_CUDA

enum { PATH_SPLIT, PATH_CUBLAS, PATH_TILED };

static const Knob tuned_knobs[] = {
    {"path", KNOB_CHOICE, "split,cublas,tiled", "path",
     "tensor cores (fp32), the library, or the plain pipe"},
    {"form", KNOB_CHOICE, "wgmma,mma", "form", "the split's instructions: Hopper's, or those of any GPU"},
    {"corrections", KNOB_CHOICE, "auto,fp16", "corrections", "auto takes int8 as far as fp32's error allows"},
    {"columns", KNOB_CHOICE, "64,128,192,208", "product", "width of a block's tile of C"},
    {"cluster", KNOB_CHOICE, "1,2", "product", "blocks that share the loading of B"},
    {"band", KNOB_NUMBER, "4,8,12,16,32", "product", "height of the band of tiles in flight"},
    {"slices", KNOB_NUMBER, "1,2,4,8,16", "slices",
     "parts of K that blocks sum side by side, in tiles of 128 columns"},
    {"grid", KNOB_NUMBER, "66,120,128,132", "grid", "most blocks, each taking tile after tile"},
    {0},
};

static int path_of(const Plan *plan) {
    return (int)plan->used.values[0].x;
}

/* Small fp32 products are as fast without cuBLAS, which takes long to load. */
static bool tiled_suffices(const Plan *plan) {
    Product product = mm_shape(plan->job);
    return !product.fp64 && product.k <= 256 && max64(product.m, product.n) <= 512;
}

static int usual_path(const Plan *plan) {
    /* The other knobs are all the split's, so setting one asks for it. */
    for (int knob = 0; tuned_knobs[knob].name; knob++)
        if (plan->asked.given[knob])
            return PATH_SPLIT;
    if (mm_split_pays(plan))
        return PATH_SPLIT;
    if (tiled_suffices(plan))
        return PATH_TILED;
    Error missing = {0};
    Plan trial = *plan;
    trial.error = &missing;
    mm_vendor_cuda.plan(&trial);
    return failed(&missing) ? PATH_TILED : PATH_CUBLAS;
}

static void plan_tuned(Plan *plan) {
    int path = plan_choice(plan, "path", usual_path(plan));
    if (path == PATH_SPLIT)
        mm_plan_split(plan);
    else if (path == PATH_CUBLAS)
        mm_vendor_cuda.plan(plan);
    else
        mm_plan_by_tiles(plan, mm_usual_tiling(plan));
}

static void run_tuned(Run *run) {
    int path = path_of(run->plan);
    (path == PATH_SPLIT ? mm_run_split : path == PATH_CUBLAS ? mm_vendor_cuda.run : mm_run_by_tiles)(run);
}

static const char *tuned_method(Run *run) {
    int path = path_of(run->plan);
    if (path == PATH_TILED)
        return plan_is_given(run->plan, "path") || tiled_suffices(run->plan)
                   ? mm_plain_method(run)
                   : "Gridmark's tiled kernel, for want of cuBLAS";
    return path == PATH_SPLIT ? mm_split_method(run) : mm_vendor_cuda.method(run);
}

const Variant mm_tuned_cuda = {
    .name = "tuned",
    .backend = BACKEND_CUDA,
    .summary = "fp32 split over tensor cores; cuBLAS for fp64 and for small or thin shapes",
    .knobs = tuned_knobs,
    .plan = plan_tuned,
    .run = run_tuned,
    .method = tuned_method,
};

#endif
