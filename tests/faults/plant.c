/* The linker sends the harness's calls of plan_make() and run_variant() here.
 *
 * GRIDMARK_FAULT is a benchmark's fault, or `untouched` (the variant does nothing), `crash` (on a GPU, a
 * write that kills the context), `hang`, or `slow` (50 ms more for each run). If GRIDMARK_FAULT_BLOCK is
 * set, the fault applies only where the first launch has that many threads in a block. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "faults.h"
#include "harness/job.h"
#include "harness/plan.h"
#include "platform/backend.h"

#define BENCHMARK(name) extern const Fault name##_faults[];
BENCHMARK_LIST
#undef BENCHMARK
#define BENCHMARK(name) name##_faults,
static const Fault *const fault_lists[] = {BENCHMARK_LIST};

const Fault *faults_of(const Benchmark *benchmark) {
    int index = 0;
    while (benchmarks[index] != benchmark)
        index++;
    return fault_lists[index];
}

static const char *fault_for(const Plan *plan) {
    const char *block = getenv("GRIDMARK_FAULT_BLOCK");
    bool applies = !block || strtol(block, NULL, 10) == volume(plan->launches[0].block);
    return applies ? getenv("GRIDMARK_FAULT") : NULL;
}

__typeof__(plan_make) real_plan_make __asm__("__real_plan_make"), faulty_plan_make
    __asm__("__wrap_plan_make");
void real_run_variant(Run *run) __asm__("__real_run_variant");
void faulty_run_variant(Run *run) __asm__("__wrap_run_variant");

bool faulty_plan_make(Plan *plan, const Job *job, const Device *device, const Variant *variant,
                      const Settings *settings, Error *error) {
    bool made = real_plan_make(plan, job, device, variant, settings, error);
    plan->graph &= !fault_for(plan);
    return made;
}

void faulty_run_variant(Run *run) {
    const char *name = fault_for(run->plan);
    if (!name || strcmp(name, "untouched") != 0)
        real_run_variant(run);
    if (!name)
        return;
    if (strcmp(name, "crash") == 0 && run->device->backend == BACKEND_CUDA)
        run_span(run, &evict_cache, &(EvictArgs){NULL}, 1);
    else if (strcmp(name, "crash") == 0)
        raise(SIGKILL);
    if (strcmp(name, "hang") == 0)
        sleep(300);
    if (strcmp(name, "slow") == 0 && device_wait(run->device, run->error))
        usleep(50000);
    for (const Fault *fault = faults_of(run->job->benchmark); fault->name; fault++)
        if (strcmp(fault->name, name) == 0)
            fault->spoil(run);
}
