/* Stands in for the CUDA back end in a build without it. No GPU is ever opened, so only gpu_count() and
 * profiler_range() are reached. */
#include "platform/backend.h"

#if !HAVE_CUDA

const BackendOps cuda_backend;

int gpu_count(Short *why, Error *error) {
    (void)error;
    *why = (Short){"this build has no CUDA"};
    return 0;
}

bool gpu_describe(Device *device, int index, Error *error) {
    (void)device, (void)index;
    return fail(error, EXIT_CANNOT_RUN, "this build has no CUDA");
}

void graph_begin(const Device *device, Error *error) {
    (void)device, (void)error;
}

void *graph_end(const Device *device, Error *error) {
    (void)device, (void)error;
    return NULL;
}

void graph_replay(const Device *device, void *graph, Error *error) {
    (void)device, (void)graph, (void)error;
}

void graph_release(void *graph) {
    (void)graph;
}

void profiler_range(const char *name) {
    (void)name;
}

#endif
