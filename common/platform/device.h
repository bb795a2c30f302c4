/* A back end's memory and queue of work: the CPU's threads or one GPU. */
#pragma once

#include "platform/error.h"

BEGIN_C

typedef enum { BACKEND_CPU, BACKEND_CUDA, BACKEND_COUNT } Backend;

enum { MOST_GPUS = 128 }; /* of one host; any beyond are not used */

extern const char *const backend_names[BACKEND_COUNT];

typedef struct {
    Backend backend;
    char name[256];
    int threads;         /* host threads; OpenMP's default team has this size and is pinned */
    int units;           /* multiprocessors, or the CPU's threads */
    int64_t cache_bytes; /* the last level: a GPU's L2, or all the CPU's L3 */

    /* CPU */
    int64_t l1_bytes, l2_bytes; /* of one core */
    Short why;                  /* the reason for running on the CPU, if nobody asked for it */

    /* CUDA */
    int index;
    int architecture;         /* that the code in use was compiled for: 90 for sm_90 */
    int capability;           /* of the GPU itself */
    int threads_per_unit;     /* resident threads of a multiprocessor */
    int64_t shared_per_block; /* the most that a kernel can ask for */
    int64_t shared_per_unit;
    int clock_mhz, memory_clock_mhz;
    char uuid[48], bus_id[24], driver[64];
    int64_t memory_bytes;
    void *stream; /* the cudaStream_t that all work goes to */
} Device;

/* Memory is aligned to 256 bytes. NULL after an error. */
void *device_allocate(const Device *device, int64_t bytes, Error *error);
void device_free(const Device *device, void *memory);

/* These two are queued behind earlier work and may be part of a captured run. */
bool device_fill(const Device *device, void *memory, int byte, int64_t bytes, Error *error);
bool device_copy(const Device *device, void *to, const void *from, int64_t bytes, Error *error);

/* These three return once all earlier work, and their own, is complete. */
bool device_write(const Device *device, void *to, const void *host, int64_t bytes, Error *error);
bool device_read(const Device *device, void *host, const void *from, int64_t bytes, Error *error);
bool device_wait(const Device *device, Error *error);

/* Zeroed host memory for free(). Refuses, naming `purpose` and both sizes, what would not fit. */
void *host_allocate(int64_t bytes, const char *purpose, Error *error);

/* A monotonic clock. */
double wall_seconds(void);

END_C
