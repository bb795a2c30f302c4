/* What a back end implements. device.c calls these only while no error is set. */
#pragma once

#include "platform/control.h"

typedef struct {
    bool (*open)(Device *device, Error *error);
    int64_t (*free_bytes)(const Device *device);
    void *(*allocate)(const Device *device, int64_t bytes, Error *error);
    void (*release)(void *memory);
    bool (*fill)(const Device *device, void *memory, int byte, int64_t bytes, Error *error);
    bool (*copy)(const Device *device, void *to, const void *from, int64_t bytes, Error *error);
    bool (*wait)(const Device *device, Error *error);

    bool (*check)(const Device *device, Launch *launch, Error *error);
    void (*launch)(const Device *device, const Launch *launch, const void *args, Shape offset, Error *error);
    void (*span)(const Device *device, const Kernel *kernel, Isa isa, const void *args, int64_t tasks,
                 Error *error);

    void (*mark)(const Device *device, Mark *mark, Error *error);
    double (*elapsed)(const Mark *from, const Mark *to, Error *error);
} BackendOps;

extern const BackendOps cpu_backend, cuda_backend;

/* Reads a buffer, to push everything else out of the cache. */
extern const Kernel evict_cache;
typedef struct {
    uint64_t *words;
} EvictArgs;
