/* The harness's side of a device: choosing and opening it, its clock, and graphs. */
#pragma once

#include "platform/launch.h"

BEGIN_C

enum { BACKEND_ANY = -1, DEVICE_ANY = -1 };

typedef struct {
    int backend; /* a Backend, or BACKEND_ANY */
    int index;   /* of the GPU, or DEVICE_ANY */
    int threads; /* 0 for the default */
} DeviceChoice;

/* Opens the device and pins the host threads. Collective. A device stays open until the process ends, and
 * opening it again is cheap. */
bool device_open(Device *device, DeviceChoice choice, Error *error);

/* Sizes and pins the team of host threads; 0 for the default. */
void device_set_threads(Device *device, int threads);

int64_t device_free_bytes(const Device *device);

/* Evicts what earlier work left in the L2 cache. */
void device_flush_cache(const Device *device, Error *error);

/* A moment in the device's queue. It starts zeroed and can be marked again and again. */
typedef struct {
    double seconds;
    void *event;
} Mark;

void device_mark(const Device *device, Mark *mark, Error *error);

/* Waits for `to`. */
double device_elapsed(const Device *device, const Mark *from, const Mark *to, Error *error);

/* How many GPUs the process can use. If none, `why` says why; a GPU that is there but unusable is an error.
 * This starts the CUDA driver, after which a forked child cannot use it. */
int gpu_count(Short *why, Error *error);

/* Fills in the facts about a GPU without opening it. */
bool gpu_describe(Device *device, int index, Error *error);

/* Work queued between these two is captured, not run. The second gives the graph, or NULL after an error. */
void graph_begin(const Device *device, Error *error);
void *graph_end(const Device *device, Error *error);
void graph_replay(const Device *device, void *graph, Error *error);
void graph_release(void *graph);

/* Ends the open NVTX range, if any, and starts one unless `name` is NULL. */
void profiler_range(const char *name);

END_C
