/* What hand-written CUDA kernels share. */
#pragma once

#include "platform/launch.h"

#define DEVICE static __device__ __forceinline__

/* ---- Warps, in a block of one axis ---- */

constexpr unsigned ALL_LANES = ~0U;

DEVICE int lane_index() {
    return (int)(threadIdx.x % WARP);
}

/* The shuffle shows the compiler that the number is the same in every lane. */
DEVICE int warp_index() {
    return __shfl_sync(ALL_LANES, (int)(threadIdx.x / WARP), 0);
}

/* Every lane gets the sum. */
template <typename Number> DEVICE Number sum_over_warp(Number value) {
#pragma unroll
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(ALL_LANES, value, distance);
    return value;
}

/* The sum of `value` over this lane and those before it. */
DEVICE uint32_t running_sum(uint32_t value) {
#pragma unroll
    for (int distance = 1; distance < WARP; distance *= 2) {
        uint32_t earlier = __shfl_up_sync(ALL_LANES, value, distance);
        value += lane_index() >= distance ? earlier : 0;
    }
    return value;
}

/* ---- Registers and memory ---- */

/* Hides where a value came from, so that the compiler keeps it rather than derive it again at each use. */
template <typename Value> DEVICE Value opaque(Value value) {
    if constexpr (sizeof value == 4)
        asm("" : "+r"(value));
    else
        asm("" : "+l"(value));
    return value;
}

DEVICE unsigned shared_address(const void *shared) {
    return (unsigned)__cvta_generic_to_shared(shared);
}

DEVICE void prefetch_to_l2(const void *global) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(global)));
}

/* ---- Launch.overlap: from sm_90 on, a kernel may start while the one before it ends ---- */

DEVICE void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

DEVICE void await_kernel_before() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/* Waits first, so that whatever the kernel before last wrote may be read without waiting. The next kernel is
 * let in at once, while every multiprocessor is equally busy, so that its blocks are spread evenly too. */
DEVICE void take_turn() {
    await_kernel_before();
    let_next_kernel_start();
}
