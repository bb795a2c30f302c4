/* A kernel with its launch shape. Variants launch only these, so the shapes on record are the ones used. */
#pragma once

#include "platform/device.h"
#include "platform/kernel.h"

BEGIN_C

enum { WARP = 32 };

typedef struct {
    const char *name;
    const Kernel *kernel; /* a KERNEL, or */
    const void *function; /* a __global__ function whose only parameter is a struct, by value */
    Shape grid, block;

    /* CUDA */
    int64_t shared_bytes; /* dynamic shared memory; the kernel's limit is raised to match */
    int cluster;          /* blocks along x in a cluster (sm_90); 0 for none */
    bool overlap;         /* may start early, from sm_90 on; the kernel waits for its inputs itself */
    bool cooperative;     /* all blocks are resident at once */

    /* Filled in by launch_check() on a GPU */
    int registers, blocks_per_unit;
    int64_t static_shared_bytes;
} Launch;

/* Refuses a launch that the kernel or the device cannot take. It reads the block and the shared memory
 * before the grid, so a plan may call it with a grid of 1 to size a grid from `blocks_per_unit`. */
bool launch_check(const Device *device, Launch *launch, Error *error);

/* Queues a checked launch. Like the two below, it does nothing once `error` is set. */
void device_launch(const Device *device, const Launch *launch, const void *args, Shape offset, Error *error);

/* Launches again and again, from offset `origin` on, until the threads have covered `extent`. */
void device_cover(const Device *device, const Launch *launch, const void *args, Shape origin, Shape extent,
                  Error *error);

/* Queues a SPAN_KERNEL over tasks 0 to tasks - 1, on as many workers as suit the device. A GPU ignores `isa`.
 */
void device_span(const Device *device, const Kernel *kernel, Isa isa, const void *args, int64_t tasks,
                 Error *error);

END_C
