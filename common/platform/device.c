/* The calls that are the same on every back end, and the way to those that differ. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "platform/allowance.h"
#include "platform/backend.h"
#include "platform/ranks.h"
#include "platform/topology.h"

const char *const backend_names[BACKEND_COUNT] = {"cpu", "cuda"};

static const BackendOps *ops(const Device *device) {
    return device->backend == BACKEND_CUDA ? &cuda_backend : &cpu_backend;
}

/* Ranks that are near the same GPUs take them in turn. */
static int nearest_gpu(int gpus, Error *error) {
    int near[MOST_GPUS], count = 0;
    char key[MOST_GPUS + 1] = "";
    for (int index = 0; index < gpus; index++) {
        Device gpu;
        bool is_near = gpu_describe(&gpu, index, error) && topology_is_near(gpu.bus_id);
        key[index] = is_near ? '1' : '0';
        if (is_near)
            near[count++] = index;
    }
    /* Locality gives way if it would leave some GPU idle while ranks share another. */
    Peers node = ranks_on_node(""), alike = ranks_on_node(key);
    double crowded = count == 0 || divide_up(alike.count, count) > divide_up(node.count, gpus);
    ranks_max_reals(&crowded, 1);
    return crowded > 0 || count == 0 ? node.index % gpus : near[alike.index % count];
}

bool device_open(Device *device, DeviceChoice choice, Error *error) {
    *device = (Device){.backend = BACKEND_CPU};
    if (!topology_get(error))
        return false;
    int gpus = choice.backend == BACKEND_CPU ? 0 : gpu_count(&device->why, error);
    if (failed(error))
        return false;
    if (choice.backend == BACKEND_CPU && choice.index != DEVICE_ANY)
        return fail(error, EXIT_USAGE, "--device names a GPU, so it does not go with --backend cpu");
    if (gpus == 0 && (choice.backend == BACKEND_CUDA || choice.index != DEVICE_ANY))
        return fail(error, EXIT_CANNOT_RUN, "cannot run on a GPU: %s", device->why.text);
    if (choice.index >= gpus && gpus > 0)
        return fail(error, EXIT_CANNOT_RUN, "there is no GPU %d; the last is %d", choice.index, gpus - 1);
    if (gpus > 0) {
        int index = choice.index != DEVICE_ANY ? choice.index
                    : ranks_count() > 1        ? nearest_gpu(gpus, error)
                                               : 0;
        if (!gpu_describe(device, index, error))
            return false;
    }
    device_set_threads(device, choice.threads);
    return ops(device)->open(device, error);
}

void device_set_threads(Device *device, int threads) {
    device->threads = topology_bind(threads, device->backend == BACKEND_CUDA ? device->bus_id : NULL);
    if (device->backend == BACKEND_CPU)
        device->units = device->threads;
}

int64_t device_free_bytes(const Device *device) {
    return ops(device)->free_bytes(device);
}

void *device_allocate(const Device *device, int64_t bytes, Error *error) {
    return failed(error) ? NULL : ops(device)->allocate(device, max64(bytes, 1), error);
}

void device_free(const Device *device, void *memory) {
    if (memory)
        ops(device)->release(memory);
}

bool device_fill(const Device *device, void *memory, int byte, int64_t bytes, Error *error) {
    return !failed(error) && (bytes == 0 || ops(device)->fill(device, memory, byte, bytes, error));
}

bool device_copy(const Device *device, void *to, const void *from, int64_t bytes, Error *error) {
    return !failed(error) && (bytes == 0 || ops(device)->copy(device, to, from, bytes, error));
}

bool device_wait(const Device *device, Error *error) {
    return !failed(error) && ops(device)->wait(device, error);
}

bool device_write(const Device *device, void *to, const void *host, int64_t bytes, Error *error) {
    return device_copy(device, to, host, bytes, error) && device_wait(device, error);
}

bool device_read(const Device *device, void *host, const void *from, int64_t bytes, Error *error) {
    return device_copy(device, host, from, bytes, error) && device_wait(device, error);
}

void device_flush_cache(const Device *device, Error *error) {
    static struct {
        EvictArgs args;
        int64_t bytes;
        int index;
    } spares[BACKEND_COUNT], *spare;
    spare = &spares[device->backend];
    int64_t bytes =
        2 * (device->backend == BACKEND_CUDA ? device->cache_bytes : device->l2_bytes * device->threads);
    if (spare->bytes != bytes || spare->index != device->index) {
        device_free(device, spare->args.words);
        spare->args.words = device_allocate(device, bytes, error);
        spare->bytes = device_fill(device, spare->args.words, 0, bytes, error) ? bytes : 0;
        spare->index = device->index;
    }
    device_span(device, &evict_cache, isa_best(), &spare->args, bytes / 8, error);
}

void device_mark(const Device *device, Mark *mark, Error *error) {
    if (!failed(error))
        ops(device)->mark(device, mark, error);
}

double device_elapsed(const Device *device, const Mark *from, const Mark *to, Error *error) {
    return failed(error) ? 0 : ops(device)->elapsed(from, to, error);
}

/* Both back ends keep to CUDA's limits, so a shape means the same on each. */
bool launch_check(const Device *device, Launch *launch, Error *error) {
    Shape grid = launch->grid, block = launch->block;
    if (failed(error))
        return false;
    if (block.x > 1024 || block.y > 1024 || block.z > 64 || volume(block) > 1024 || volume(block) < 1)
        return fail(error, EXIT_USAGE,
                    "a block of %ldx%ldx%ld threads is too large for %s: 1024 in all at most, and 64 along z",
                    block.x, block.y, block.z, launch->name);
    if (!ops(device)->check(device, launch, error))
        return false;
    if (grid.x > INT32_MAX || grid.y > 65535 || grid.z > 65535 || volume(grid) < 1 ||
        volume(grid) > INT64_C(1) << 40)
        return fail(
            error, EXIT_USAGE,
            "a grid of %ldx%ldx%ld blocks is too large for %s: 2147483647x65535x65535 and 2^40 at most",
            grid.x, grid.y, grid.z, launch->name);
    return true;
}

void device_launch(const Device *device, const Launch *launch, const void *args, Shape offset, Error *error) {
    if (!failed(error))
        ops(device)->launch(device, launch, args, offset, error);
}

void device_cover(const Device *device, const Launch *launch, const void *args, Shape origin, Shape extent,
                  Error *error) {
    Shape grid = launch->grid, block = launch->block;
    for (int64_t z = 0; z < extent.z; z += grid.z * block.z)
        for (int64_t y = 0; y < extent.y; y += grid.y * block.y)
            for (int64_t x = 0; x < extent.x && !failed(error); x += grid.x * block.x)
                device_launch(device, launch, args, shape_of(origin.x + x, origin.y + y, origin.z + z),
                              error);
}

void device_span(const Device *device, const Kernel *kernel, Isa isa, const void *args, int64_t tasks,
                 Error *error) {
    if (!failed(error) && tasks > 0)
        ops(device)->span(device, kernel, isa, args, tasks, error);
}

void *host_allocate(int64_t bytes, const char *purpose, Error *error) {
    bool fits = bytes < 1 << 24 || bytes <= allowance_memory();
    void *memory = fits ? calloc((size_t)max64(bytes, 1), 1) : NULL;
    if (!memory)
        error_set(error, EXIT_CANNOT_RUN, "%s needs %s of host memory, and %s is free", purpose,
                  bytes_text(bytes).text, bytes_text(allowance_memory()).text);
    return memory;
}

double wall_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
