/* The CPU back end: OpenMP threads over host memory. Work is complete when a call returns. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "platform/allowance.h"
#include "platform/backend.h"
#include "platform/topology.h"

enum { HUGE_PAGE = 2 << 20, WORTH_THREADS = 256 << 10 };

static bool cpu_open(Device *device, Error *error) {
    const Topology *topology = topology_get(error);
    const int64_t *cache = topology->cache_bytes;
    snprintf(device->name, sizeof device->name, "%s", topology->cpu);
    device->l1_bytes = cache[0] ? cache[0] : 32 << 10;
    device->l2_bytes = cache[1] ? cache[1] : 512 << 10;
    device->cache_bytes = cache[2] ? cache[2] * topology->cache_count[2] : device->l2_bytes * topology->cores;
    return true;
}

static int64_t cpu_free_bytes(const Device *device) {
    (void)device;
    return allowance_memory();
}

/* The pages stay untouched, so that each lands near the thread that first writes it. */
static void *cpu_allocate(const Device *device, int64_t bytes, Error *error) {
    (void)device;
    void *memory = NULL;
    if (posix_memalign(&memory, bytes >= HUGE_PAGE ? HUGE_PAGE : 256, (size_t)bytes) != 0) {
        error_set(error, EXIT_CANNOT_RUN, "cannot allocate %s of host memory", bytes_text(bytes).text);
        return NULL;
    }
    if (bytes >= HUGE_PAGE)
        madvise(memory, (size_t)bytes, MADV_HUGEPAGE);
    return memory;
}

static Part my_part(int64_t total) {
    return part_of(total, omp_get_num_threads(), omp_get_thread_num());
}

static bool cpu_fill(const Device *device, void *memory, int byte, int64_t bytes, Error *error) {
    (void)device, (void)error;
#pragma omp parallel if (bytes >= WORTH_THREADS)
    {
        Part part = my_part(bytes);
        memset((char *)memory + part.offset, byte, (size_t)part.extent);
    }
    return true;
}

static bool cpu_copy(const Device *device, void *to, const void *from, int64_t bytes, Error *error) {
    (void)device, (void)error;
#pragma omp parallel if (bytes >= WORTH_THREADS)
    {
        Part part = my_part(bytes);
        memcpy((char *)to + part.offset, (const char *)from + part.offset, (size_t)part.extent);
    }
    return true;
}

static bool cpu_wait(const Device *device, Error *error) {
    (void)device, (void)error;
    return true;
}

static bool cpu_check(const Device *device, Launch *launch, Error *error) {
    (void)device;
    return launch->kernel || fail(error, EXIT_CANNOT_RUN, "%s runs only on a GPU", launch->name);
}

static void cpu_launch(const Device *device, const Launch *launch, const void *args, Shape offset,
                       Error *error) {
    (void)device, (void)error;
    Shape grid = launch->grid;
#pragma omp parallel for collapse(3) schedule(static) if (volume(grid) > 1)
    for (int64_t z = 0; z < grid.z; z++)
        for (int64_t y = 0; y < grid.y; y++)
            for (int64_t x = 0; x < grid.x; x++)
                launch->kernel->cpu_block(args, (Place){grid, launch->block, {x, y, z}, {0, 0, 0}, offset});
}

static void cpu_span(const Device *device, const Kernel *kernel, Isa isa, const void *args, int64_t tasks,
                     Error *error) {
    (void)device, (void)error;
#pragma omp parallel
    {
        Part part = my_part(tasks);
        if (part.extent > 0)
            kernel->cpu_span[isa](args, part.offset, part.offset + part.extent, omp_get_thread_num());
    }
}

static void cpu_mark(const Device *device, Mark *mark, Error *error) {
    (void)device, (void)error;
    mark->seconds = wall_seconds();
}

static double cpu_elapsed(const Mark *from, const Mark *to, Error *error) {
    (void)error;
    return to->seconds - from->seconds;
}

const BackendOps cpu_backend = {cpu_open, cpu_free_bytes, cpu_allocate, free,     cpu_fill, cpu_copy,
                                cpu_wait, cpu_check,      cpu_launch,   cpu_span, cpu_mark, cpu_elapsed};
