/* Kernels that are written once and run on both back ends.
 *
 *   KERNEL(name, Args) { ... }       one thread of a grid; sees `const Args *args` and `Place place`
 *   SPAN_KERNEL(name, Args) { ... }  a worker's share of a list of tasks; sees `args` and `Span span`
 *
 * Each defines `const Kernel name`. Baselines use the first, whose registers are capped so that any block
 * fits; generators and verifiers use the second.
 *
 * Make compiles such a file once for the host, once with nvcc and, if it has a SPAN_KERNEL, once for each
 * instruction set (see isa.h). Whatever else the file holds stands under `#if HOST_PASS`. */
#pragma once

#include "platform/isa.h"

/* Where a thread stands in its launch. */
typedef struct {
    Shape grid_size, block_size;
    Shape block, thread;
    Shape offset; /* of this launch, when several cover the tasks */
} Place;

/* Tasks first, first + step, ... below stop: interleaved on a GPU, consecutive on a CPU. */
typedef struct {
    int64_t first, stop, step;
    int64_t worker; /* counts from 0; below the number of tasks, and on a CPU below that of threads */
} Span;

#define FOR_SPAN(task, span) for (int64_t task = (span).first; task < (span).stop; task += (span).step)

/* Where tasks lie in rows, a worker's next `count` of one row, which a CPU can take as vectors. On a GPU it
 * is always one. */
typedef struct {
    int64_t task, row, column, count;
} Stretch;

PORTABLE Stretch stretch_at(Span span, int64_t task, int64_t row, int64_t column, int64_t width,
                            int64_t most) {
    bool wraps = column >= width;
    Stretch stretch = {task, row + wraps, wraps ? column - width : column, 1};
#ifdef __CUDACC__
    (void)span, (void)most;
#else
    stretch.count = min64(min64(width - stretch.column, most), span.stop - task);
#endif
    return stretch;
}

PORTABLE Stretch stretch_after(Stretch last, Span span, int64_t width, int64_t most) {
#ifdef __CUDACC__
    int64_t tasks = span.step, rows = tasks / width, columns = tasks % width;
#else
    int64_t tasks = last.count, rows = 0, columns = tasks;
#endif
    return stretch_at(span, last.task + tasks, last.row + rows, last.column + columns, width, most);
}

#define FOR_STRETCHES(stretch, span, width, most)                                                            \
    for (Stretch stretch =                                                                                   \
             stretch_at(span, (span).first, (span).first / (width), (span).first % (width), width, most);    \
         (stretch).task < (span).stop; (stretch) = stretch_after(stretch, span, width, most))

/* `typedef double Real VECTOR` is a vector in a CPU's span kernel, and elsewhere one number, its lane 0. */
#ifdef VECTOR_BYTES
#define VECTOR __attribute__((vector_size(VECTOR_BYTES)))
#define LANE(vector, lane) (vector)[lane]
#else
#define VECTOR
#define LANE(vector, lane) (&(vector))[lane]
#endif

/* Stands before a loop whose turns do not depend on each other. */
#ifdef __CUDACC__
#define VECTORISED
#else
#define VECTORISED _Pragma("omp simd")
#endif

typedef void SpanFunction(const void *args, int64_t first, int64_t stop, int worker);

typedef struct {
    const char *name;
    void (*cpu_block)(const void *args, Place place);
    SpanFunction *cpu_span[ISA_COUNT];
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
        int64_t worker = (int64_t)blockIdx.x * blockDim.x + threadIdx.x;                                     \
        Span span = {worker, tasks, (int64_t)gridDim.x * blockDim.x, worker};                                \
        if (span.first < tasks)                                                                              \
            name##_body(&args, span);                                                                        \
    }                                                                                                        \
    CUDA_ENTRY(name)                                                                                         \
    static __device__ __forceinline__ void name##_body(const Args *args, Span span)

#elif defined(VECTOR_BYTES)

#define HOST_PASS 0

#define KERNEL(name, Args) PORTABLE __attribute__((unused)) void name##_body(const Args *args, Place place)

#define SPAN_KERNEL(name, Args)                                                                              \
    PORTABLE void name##_body(const Args *args, Span span);                                                  \
    void ISA_NAME(name##_span)(const void *args, int64_t first, int64_t stop, int worker) {                  \
        const Args local = *(const Args *)args;                                                              \
        name##_body(&local, (Span){first, stop, 1, worker});                                                 \
    }                                                                                                        \
    PORTABLE void name##_body(const Args *args, Span span)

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
    const Kernel name = {#name, name##_block, {NULL}, CUDA_TWIN(name)};                                      \
    PORTABLE void name##_body(const Args *args, Place place)

#define SPAN_KERNEL(name, Args)                                                                              \
    SpanFunction name##_span_16, name##_span_32, name##_span_64;                                             \
    const void *name##_cuda(void);                                                                           \
    const Kernel name = {#name, NULL, {ISA_EACH(name##_span)}, CUDA_TWIN(name)};                             \
    PORTABLE __attribute__((unused)) void name##_body(const Args *args, Span span)

#endif
