#include "problem.h"

#include <math.h>

static const Class classes[] = {
    {'S', {100, 120, 140}, 1, 0},
    {'W', {1000, 1000, 1000}, 1, 0},
    {'A', {4096, 4096, 4096}, 1, 0},
    {'B', {8192, 8192, 8192}, 1, 0},
    {'C', {16384, 16384, 16384}, 1, 0},
    {'D', {32768, 32768, 32768}, 1, 0},
    {0},
};

static const Variant *const variants[] = {
#if HAVE_CUDA
    &mm_tuned_cuda, &mm_tiled_cuda,   &mm_baseline_cuda, &mm_vendor_cuda,
#endif
    &mm_tuned_cpu,  &mm_baseline_cpu, &mm_vendor_cpu,    NULL,
};

static Part grainy_part(int64_t total, int64_t grain, int parts, int index) {
    Part grains = part_of(divide_up(total, grain), parts, index);
    int64_t offset = min64(grains.offset * grain, total);
    return (Part){offset, min64(grains.extent * grain, total - offset)};
}

Block mm_cut(int64_t rows, int64_t columns, Shape grain, int count, int index) {
    int best = 1;
    double least = INFINITY;
    for (int down = 1; down <= count; down++) {
        if (count % down)
            continue;
        int across = count / down;
        int64_t height = grainy_part(rows, grain.y, down, 0).extent;
        int64_t width = grainy_part(columns, grain.x, across, 0).extent;
        bool starved = down > divide_up(rows, grain.y) || across > divide_up(columns, grain.x);
        /* A block reads its rows of A and its columns of B. Any cut without empty blocks comes first. */
        double cost = (double)(height + width + (starved ? rows + columns : 0));
        if (cost <= least) {
            least = cost;
            best = across;
        }
    }
    return (Block){grainy_part(rows, grain.y, count / best, index / best),
                   grainy_part(columns, grain.x, best, index % best)};
}

static Block block_of_rank(const Job *job, int rank) {
    return mm_cut(job->size[AXIS_M], job->size[AXIS_N], shape_of(1, 1, 1), job->ranks, rank);
}

Block mm_block(const Job *job) {
    return block_of_rank(job, job->rank);
}

Product mm_shape(const Job *job) {
    /* An empty block counts as one entry until buffers() refuses it, so that no plan divides by zero. */
    Block block = mm_block(job);
    return (Product){.m = max64(block.rows.extent, 1),
                     .n = max64(block.columns.extent, 1),
                     .k = job->size[AXIS_K],
                     .fp64 = job->precision == PRECISION_FP64};
}

Product mm_product(const Run *run) {
    Product product = mm_shape(run->job);
    product.a = run->buffers[MM_A];
    product.b = run->buffers[MM_B];
    product.c = run->buffers[MM_C];
    return product;
}

const char *mm_plain_method(Run *run) {
    return run->job->precision == PRECISION_FP64 ? "plain fp64" : "plain fp32";
}

static double operations(const Job *job) {
    return 2 * (double)job->size[AXIS_M] * (double)job->size[AXIS_N] * (double)job->size[AXIS_K];
}

static Demand demand(const Job *job) {
    bool fp64 = job->precision == PRECISION_FP64;
    int64_t m = job->size[AXIS_M], n = job->size[AXIS_N], k = job->size[AXIS_K];
    return (Demand){(double)((m + n) * k * real_bytes(fp64)), (double)(m * n * real_bytes(fp64)),
                    operations(job), fp64 ? PIPE_FP64 : PIPE_FP32};
}

static void buffers(Plan *plan) {
    const Job *job = plan->job;
    Block last = block_of_rank(job, job->ranks - 1);
    if (last.rows.extent == 0 || last.columns.extent == 0)
        error_set(plan->error, EXIT_USAGE,
                  "MM cannot cut a %ld x %ld product into a block for each of %d ranks; use fewer",
                  job->size[AXIS_M], job->size[AXIS_N], job->ranks);
    Product product = mm_shape(job);
    int64_t bytes = real_bytes(product.fp64);
    plan->buffers[MM_A] = (Buffer){BUFFER_INPUT, product.m * product.k * bytes};
    plan->buffers[MM_B] = (Buffer){BUFFER_INPUT, product.k * product.n * bytes};
    plan->buffers[MM_C] = (Buffer){BUFFER_OUTPUT, product.m * product.n * bytes};
}

const Benchmark mm_benchmark = {
    .name = "mm",
    .title = "MM",
    .summary = "dense matrix product",
    .operation_type = "floating point",
    .rate_unit = "GFLOP/s",
    .rate_scale = 1e9,
    .classes = classes,
    .axes = 3,
    .least_size = 1,
    .has_precision = true,
    .variants = variants,
    .operations = operations,
    .demand = demand,
    .buffers = buffers,
    .generate = mm_generate,
    .verify = mm_verify,
    .most_files = 2,
    .load = mm_load,
    .unload = mm_unload,
    .save = mm_save,
};
