/* When blocks start, and the order in which they take tiles of C. */
#pragma once

#define DEVICE static __device__ __forceinline__

/* Programmatic dependent launch: a kernel may start while the one before it ends. */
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

struct TilePlace {
    int row, column;
};

/* Down the columns of a band `band` tiles high, and back along the next band, so that the tiles in flight
 * share their rows of A and columns of B in L2. */
DEVICE TilePlace tile_at(int index, int down, int across, int band) {
    band = min(band, down);
    int number = index / (band * across), rest = index % (band * across);
    int height = min(band, down - number * band), column = rest / height;
    return {number * band + rest % height, number % 2 ? across - 1 - column : column};
}
