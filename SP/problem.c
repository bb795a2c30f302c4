/* SP's classes and operation count, which are those of the NAS Parallel Benchmarks 3.4 (NASA Ames). */
#include "problem.h"

/* The scheme's gain, 64 / dt^2, and what it multiplies must stay well inside the range of a double. */
#define LEAST_DT 1e-100

static const Class classes[] = {
    {'S', {12, 12, 12}, 100, 0.015},
    {'W', {36, 36, 36}, 400, 0.0015},
    {'A', {64, 64, 64}, 400, 0.0015},
    {'B', {102, 102, 102}, 400, 0.001},
    {'C', {162, 162, 162}, 400, 0.00067},
    {'D', {408, 408, 408}, 500, 0.0003},
    {'E', {1020, 1020, 1020}, 500, 0.0001},
    {'F', {2560, 2560, 2560}, 500, 0.000015},
    {0},
};

static const Variant *const variants[] = {
#if HAVE_CUDA
    &sp_tuned_cuda, &sp_baseline_cuda,
#endif
    &sp_tuned_cpu,  &sp_baseline_cpu,  NULL,
};

static double points(const Job *job) {
    return (double)(job->size[0] * job->size[1] * job->size[2]);
}

static double operations(const Job *job) {
    double side = (double)(job->size[0] + job->size[1] + job->size[2]) / 3;
    return (double)job->steps * (881.174 * points(job) - 4683.91 * side * side + 11484.5 * side - 19272.4);
}

/* Three passes a step, one for each solve, each of which reads two fields and writes one. */
static Demand demand(const Job *job) {
    double field = SP_COMPONENTS * sizeof(double) * points(job) * (double)job->steps;
    return (Demand){6 * field, 3 * field, operations(job) > 0 ? operations(job) : 0, PIPE_FP64};
}

static void buffers(Plan *plan) {
    int64_t bytes = plan->layout.length * (int64_t)sizeof(double);
    plan->buffers[SP_STATE] = (Buffer){BUFFER_STATE, bytes};
    plan->buffers[SP_FORCING] = (Buffer){BUFFER_INPUT, bytes};
    if (plan->job->dt < LEAST_DT)
        error_set(plan->error, EXIT_USAGE, "dt must be %g at least, not %g", LEAST_DT, plan->job->dt);
}

const Benchmark sp_benchmark = {
    .name = "sp",
    .title = "SP",
    .summary = "NPB's scalar pentadiagonal solver for the Navier-Stokes equations",
    .operation_type = "floating point",
    .rate_unit = "Mop/s",
    .rate_scale = 1e6,
    .classes = classes,
    .axes = 3,
    .least_size = SP_LEAST_SIZE,
    .has_steps = true,
    .has_dt = true,
    .variants = variants,
    .operations = operations,
    .demand = demand,
    .buffers = buffers,
    .generate = sp_generate,
    .verify = sp_verify,
    .most_files = 1,
    .implicit_file = "inputsp.data",
    .load = sp_load,
};
