#include "harness/limits.h"

#include <math.h>

#include "harness/limits_probe.h"
#include "harness/summary.h"
#include "platform/control.h"

const char *const limit_names[LIMIT_COUNT] = {"read",        "copy",        "fp32", "fp64",
                                              "tensor_fp16", "tensor_fp64", "logic"};

enum { LEAST_SAMPLES = 3, MOST_PASSES = 1000 };

/* Long enough to hide the start of a kernel or of a team of threads. */
#define SAMPLE_SECONDS 2e-3

static const LimitKernels *kernels_of(const Device *device) {
#if HAVE_CUDA
    if (device->backend == BACKEND_CUDA)
        return &cuda_limit_kernels;
#endif
    (void)device;
    return &cpu_limit_kernels;
}

/* Returns the seconds for one pass. */
static double time_passes(Probe *probe, const ProbeKind *kind, int passes) {
    static Mark marks[BACKEND_COUNT][2];
    Mark *mark = marks[probe->device->backend];
    Error *error = &probe->limit->error;
    device_mark(probe->device, &mark[0], error);
    for (int i = 0; i < passes && !failed(error); i++, probe->passes++)
        kind->pass(probe);
    device_mark(probe->device, &mark[1], error);
    return device_elapsed(probe->device, &mark[0], &mark[1], error) / passes;
}

/* The first pass loads the kernel, and the second tells how many make a sample. */
static void take_samples(Probe *probe, const ProbeKind *kind, double seconds) {
    Limit *limit = probe->limit;
    time_passes(probe, kind, 1);
    int passes = (int)fmin(ceil(SAMPLE_SECONDS / fmax(time_passes(probe, kind, 1), 1e-9)), MOST_PASSES);
    double deadline = wall_seconds() + seconds;
    while (!failed(&limit->error) && limit->sample_count < LIMIT_SAMPLES &&
           (limit->sample_count < LEAST_SAMPLES || wall_seconds() < deadline))
        limit->samples[limit->sample_count++] = time_passes(probe, kind, passes);
}

Limit limit_measure(const Device *device, LimitKind kind, bool quick) {
    static const ProbeKind *const kinds[LIMIT_COUNT] = {
        &memory_probe, &memory_probe, &chain_probe, &chain_probe, &tensor_probe, &tensor_probe, &chain_probe};
    Limit limit = {0};
    Probe probe = {.device = device, .kernels = kernels_of(device), .kind = kind, .limit = &limit};
    kinds[kind]->prepare(&probe);
    take_samples(&probe, kinds[kind], quick ? 0.01 : 0.5);
    if (!failed(&limit.error) && !kinds[kind]->is_right(&probe))
        error_set(&limit.error, EXIT_WRONG, "the %s kernel computed a wrong result", limit_names[kind]);
    for (int i = 0; i < COUNT_OF(probe.buffers); i++)
        device_free(device, probe.buffers[i]);
    if (!failed(&limit.error)) {
        limit.rate = limit.amount / median_of(limit.samples, limit.sample_count);
        limit.peak = probe.kernels->peak(device, kind);
    }
    return limit;
}

/* Of so few samples, the fastest is the one that was least disturbed. */
static double quick_rate(const Device *device, LimitKind kind) {
    Limit limit = limit_measure(device, kind, true);
    double rate = 0;
    for (int i = 0; limit.rate > 0 && i < limit.sample_count; i++)
        rate = fmax(rate, limit.amount / limit.samples[i]);
    return rate;
}

/* Infinite where the ceiling cannot be measured. */
static double least_seconds(const Device *device, Ceilings *ceilings, LimitKind kind, double amount) {
    if (amount <= 0)
        return 0;
    if (!ceilings->tried[kind])
        ceilings->rates[kind] = quick_rate(device, kind);
    ceilings->tried[kind] = true;
    return ceilings->rates[kind] > 0 ? amount / ceilings->rates[kind] : INFINITY;
}

/* Bytes that can be paired, one read with one written, move at the copy rate, and the rest at the read
 * rate. A part under a hundredth of the traffic is not worth a measurement of its own. */
Bound limits_bound(const Device *device, Ceilings *ceilings, Demand demand) {
    double traffic = demand.bytes_read + demand.bytes_written;
    double copied = 2 * fmin(demand.bytes_read, demand.bytes_written);
    copied = copied < 0.01 * traffic ? 0 : copied > 0.99 * traffic ? traffic : copied;
    double copy = least_seconds(device, ceilings, LIMIT_COPY, copied);
    double read = least_seconds(device, ceilings, LIMIT_READ, traffic - copied);
    Bound bound = {copy + read, limit_names[copy > read ? LIMIT_COPY : LIMIT_READ]};
    if (demand.pipe != PIPE_NONE) {
        LimitKind pipe = limit_of_pipe(demand.pipe);
        double work = least_seconds(device, ceilings, pipe, demand.work);
        bound = work > bound.seconds ? (Bound){work, limit_names[pipe]} : bound;
    }
    return bound.seconds > 0 && isfinite(bound.seconds) ? bound : (Bound){0};
}
