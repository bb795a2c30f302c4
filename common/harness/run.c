/* What a variant calls while it runs. */
#include <string.h>

#include "harness/sections.h"

void run_variant(Run *run) {
    run->plan->variant->run(run);
}

void run_launch(Run *run, int launch, const void *args) {
    device_launch(run->device, &run->plan->launches[launch], args, shape_of(0, 0, 0), run->error);
}

void run_cover(Run *run, int launch, const void *args, Shape origin, Shape extent) {
    device_cover(run->device, &run->plan->launches[launch], args, origin, extent, run->error);
}

void run_span(Run *run, const Kernel *kernel, const void *args, int64_t tasks) {
    device_span(run->device, kernel, run->plan->isa, args, tasks, run->error);
}

void *run_totals(Run *run, int64_t bytes) {
    void *totals = device_allocate(run->device, bytes, run->error);
    device_fill(run->device, totals, 0, bytes, run->error);
    return totals;
}

void run_collect(Run *run, void *host, void *totals, int64_t bytes) {
    device_read(run->device, host, totals, bytes, run->error);
    device_free(run->device, totals);
}

/* Closes the pending phases with one more mark, and waits for it. */
static void collect(Run *run) {
    Sections *sections = run->sections;
    Mark *marks = sections->marks;
    device_mark(run->device, &marks[sections->pending], run->error);
    for (int i = 0; i < sections->pending; i++)
        sections->times.seconds[sections->phase_after[i]] +=
            device_elapsed(run->device, &marks[i], &marks[i + 1], run->error);
    sections->pending = 0;
}

static int phase_index(SectionTimes *times, const char *name) {
    int index = 0;
    while (index < times->count && strcmp(times->names[index], name) != 0)
        index++;
    if (index == times->count && index < MAX_SECTIONS)
        times->names[times->count++] = name;
    return (int)min64(index, MAX_SECTIONS - 1);
}

void run_phase(Run *run, const char *name) {
    if (run->device->backend == BACKEND_CUDA)
        profiler_range(name);
    Sections *sections = run->sections;
    if (!sections)
        return;
    if (sections->pending == COUNT_OF(sections->marks) - 1)
        collect(run);
    sections->phase_after[sections->pending] = phase_index(&sections->times, name);
    device_mark(run->device, &sections->marks[sections->pending++], run->error);
}

void sections_finish(Run *run) {
    profiler_range(NULL);
    if (run->sections)
        collect(run);
}
