#include "problem.h"

#include <stdlib.h>

static const Class classes[] = {
    {'S', {250, 190, 1}, 100, 0},
    {'W', {2000, 1500, 1}, 500, 0},
    {'A', {16384, 16384, 1}, 1024, 0},
    {'B', {32768, 32768, 1}, 1024, 0},
    {'C', {65536, 65536, 1}, 1024, 0},
    {'D', {262144, 262144, 1}, 1024, 0},
    {0},
};

static const Variant *const variants[] = {
#if HAVE_CUDA
    &life_tuned_cuda, &life_baseline_cuda,
#endif
    &life_tuned_cpu,  &life_baseline_cpu,  NULL,
};

static double cell_updates(const Job *job) {
    return (double)job->size[0] * (double)job->size[1] * (double)job->steps;
}

static Demand demand(const Job *job) {
    double bytes = (double)(job->size[1] * words_across(job->size[0]) * 8);
    return (Demand){bytes, bytes, cell_updates(job) / 32 * GATES_PER_CELL, PIPE_LOGIC};
}

static void buffers(Plan *plan) {
    const Job *job = plan->job;
    if (job->ranks > job->size[1])
        error_set(plan->error, EXIT_USAGE, "LIFE needs a row for each rank: %d ranks, but %ld rows",
                  job->ranks, job->size[1]);
    int64_t bytes = life_rows(job).extent * words_across(job->size[0]) * 8;
    plan->buffers[LIFE_INPUT] = (Buffer){BUFFER_INPUT, bytes};
    plan->buffers[LIFE_OUTPUT] = (Buffer){BUFFER_OUTPUT, bytes};
}

const Benchmark life_benchmark = {
    .name = "life",
    .title = "LIFE",
    .summary = "Conway's Game of Life on a torus",
    .operation_type = "cell updates",
    .rate_unit = "Gcell/s",
    .rate_scale = 1e9,
    .classes = classes,
    .axes = 2,
    .least_size = LEAST_SIDE,
    .has_steps = true,
    .variants = variants,
    .operations = cell_updates,
    .demand = demand,
    .buffers = buffers,
    .generate = life_generate,
    .verify = life_verify,
    .most_files = 1,
    .load = life_load,
    .unload = free,
    .can_save = life_can_save,
    .save = life_save,
};
