/* What lets one header serve C, CUDA host code and CUDA device code. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __CUDACC__
#define BEGIN_C extern "C" {
#define END_C }
#define PORTABLE static __host__ __device__ __forceinline__
#else
#define BEGIN_C
#define END_C
#define PORTABLE static inline __attribute__((always_inline))
#endif

/* Stands before a loop of a fixed few turns. */
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define UNROLLED _Pragma("unroll")
#elif defined(__CUDACC__)
#define UNROLLED
#else
#define UNROLLED _Pragma("GCC unroll 32")
#endif

#define FOR_UNROLLED(index, count)                                                                           \
    UNROLLED                                                                                                 \
    for (int index = 0; (index) < (count); (index)++)

#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* A grid, a block, or a position in one. */
typedef struct {
    int64_t x, y, z;
} Shape;

PORTABLE Shape shape_of(int64_t x, int64_t y, int64_t z) {
    Shape shape = {x, y, z};
    return shape;
}

PORTABLE int64_t volume(Shape shape) {
    return shape.x * shape.y * shape.z;
}

PORTABLE int64_t min64(int64_t a, int64_t b) {
    return a < b ? a : b;
}

PORTABLE int64_t max64(int64_t a, int64_t b) {
    return a > b ? a : b;
}

PORTABLE int64_t divide_up(int64_t count, int64_t unit) {
    return (count + unit - 1) / unit;
}

PORTABLE int64_t round_up(int64_t count, int64_t unit) {
    return divide_up(count, unit) * unit;
}

/* A run of consecutive items. */
typedef struct {
    int64_t offset, extent;
} Part;

/* Part `index` of `total` items cut into `parts` runs that differ by one item at most. */
PORTABLE Part part_of(int64_t total, int64_t parts, int64_t index) {
    int64_t each = total / parts, spare = total % parts;
    Part part = {index * each + min64(index, spare), each + (index < spare)};
    return part;
}

/* The items that are in both. */
PORTABLE Part overlap(Part a, Part b) {
    int64_t first = max64(a.offset, b.offset);
    Part part = {first, max64(min64(a.offset + a.extent, b.offset + b.extent) - first, 0)};
    return part;
}
