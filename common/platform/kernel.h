/* Kernels that are written once and run on both back ends.
 *
 * Make compiles a .c file that defines one with the C compiler and again with nvcc. Whatever else the
 * file holds for the host stands under `#if HOST_PASS`.
 *
 *   KERNEL(name, Args) { ... }       one thread of a grid; sees `const Args *args` and `Place place`
 *   SPAN_KERNEL(name, Args) { ... }  a worker's share of a list of tasks; sees `args` and `Span span`
 *
 * Each defines `const Kernel name`. Baselines use the first, whose registers are capped so that
 * any block fits; generators and verifiers use the second. */
#pragma once

#include "platform/portable.h"

/* Where a thread stands in its launch. */
typedef struct {
    Shape grid_size, block_size;
    Shape block, thread;
    Shape offset; /* of this launch, when several cover the tasks */
} Place;

/* Tasks first, first + step, ... below stop: interleaved on a GPU, consecutive on a CPU. */
typedef struct {
    int64_t first, stop, step;
} Span;

#define FOR_SPAN(task, span) for (int64_t task = (span).first; task < (span).stop; task += (span).step)

typedef struct {
    const char *name;
    void (*cpu_block)(const void *args, Place place);
    void (*cpu_span)(const void *args, int64_t first, int64_t stop);
    const void *(*cuda)(void);
} Kernel;

/* Atomic sums, with which workers merge their partial results. */
PORTABLE void merge_count(uint64_t *total, uint64_t part) {
#ifdef __CUDA_ARCH__
    atomicAdd((unsigned long long *)total, (unsigned long long)part);
#else
    __atomic_fetch_add(total, part, __ATOMIC_RELAXED);
#endif
}

PORTABLE void merge_real(double *total, double part) {
#if defined(__CUDA_ARCH__)
    atomicAdd(total, part);
#elif defined(__CUDACC__)
    (void)total, (void)part; /* nvcc's host pass runs no kernel */
#else
#pragma omp atomic
    *total += part;
#endif
}

#ifdef __CUDACC__

#define HOST_PASS 0

#define CUDA_ENTRY(name)                                                                                     \
    extern "C" const void *name##_cuda(void) {                                                               \
        return (const void *)name##_kernel;                                                                  \
    }

#define KERNEL(name, Args)                                                                                   \
    static __device__ __forceinline__ void name##_body(const Args *args, Place place);                       \
    static __global__ void __launch_bounds__(1024)                                                           \
        name##_kernel(const __grid_constant__ Args args, Shape offset) {                                     \
        name##_body(&args, Place{{gridDim.x, gridDim.y, gridDim.z},                                          \
                                 {blockDim.x, blockDim.y, blockDim.z},                                       \
                                 {blockIdx.x, blockIdx.y, blockIdx.z},                                       \
                                 {threadIdx.x, threadIdx.y, threadIdx.z},                                    \
                                 offset});                                                                   \
    }                                                                                                        \
    CUDA_ENTRY(name)                                                                                         \
    static __device__ __forceinline__ void name##_body(const Args *args, Place place)

#define SPAN_KERNEL(name, Args)                                                                              \
    static __device__ __forceinline__ void name##_body(const Args *args, Span span);                         \
    static __global__ void name##_kernel(const __grid_constant__ Args args, int64_t tasks) {                 \
        Span span = {(int64_t)blockIdx.x * blockDim.x + threadIdx.x, tasks,                                  \
                     (int64_t)gridDim.x * blockDim.x};                                                       \
        if (span.first < tasks)                                                                              \
            name##_body(&args, span);                                                                        \
    }                                                                                                        \
    CUDA_ENTRY(name)                                                                                         \
    static __device__ __forceinline__ void name##_body(const Args *args, Span span)

#else

#define HOST_PASS 1

#if HAVE_CUDA
#define CUDA_TWIN(name) name##_cuda
#else
#define CUDA_TWIN(name) NULL
#endif

#define KERNEL(name, Args)                                                                                   \
    PORTABLE void name##_body(const Args *args, Place place);                                                \
    static void name##_block(const void *args, Place place) {                                                \
        const Args local = *(const Args *)args;                                                              \
        for (place.thread.z = 0; place.thread.z < place.block_size.z; place.thread.z++)                      \
            for (place.thread.y = 0; place.thread.y < place.block_size.y; place.thread.y++)                  \
                for (place.thread.x = 0; place.thread.x < place.block_size.x; place.thread.x++)              \
                    name##_body(&local, place);                                                              \
    }                                                                                                        \
    const void *name##_cuda(void);                                                                           \
    const Kernel name = {#name, name##_block, NULL, CUDA_TWIN(name)};                                        \
    PORTABLE void name##_body(const Args *args, Place place)

#define SPAN_KERNEL(name, Args)                                                                              \
    PORTABLE void name##_body(const Args *args, Span span);                                                  \
    static void name##_span(const void *args, int64_t first, int64_t stop) {                                 \
        const Args local = *(const Args *)args;                                                              \
        name##_body(&local, (Span){first, stop, 1});                                                         \
    }                                                                                                        \
    const void *name##_cuda(void);                                                                           \
    const Kernel name = {#name, NULL, name##_span, CUDA_TWIN(name)};                                         \
    PORTABLE void name##_body(const Args *args, Span span)

#endif
