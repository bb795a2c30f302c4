/* What the three kernels of the tuned GPU variant hand to each other.
 *
 * A warp scans a tile of the text and leaves its matches, as 16-bit offsets, wherever a common pool has
 * room. So no warp waits for another, and all the passes are one launch. The last kernel joins the tiles'
 * lists in order. */
#pragma once

#include "pattern.h"
#include "platform/cuda_overlap.cuh"

constexpr int LANES = 32;
constexpr unsigned ALL_LANES = 0xffffffff;
constexpr int LANE_BYTES = 16, ROW_BYTES = LANES * LANE_BYTES; /* one load of a lane, and of a warp */
constexpr int TILE_ROWS = 32, TILE_BYTES = TILE_ROWS * ROW_BYTES;
constexpr int GROUP_TILES = 256; /* joined by one block */

/* A tile's record holds its count below the place of its list in the pool. */
constexpr int COUNT_BITS = 16;

/* A pass with all that the scan needs to know of its pattern. */
struct Needle {
    Pass pass;
    Factors factors; /* of a pattern longer than its core */
    Part core;
    int64_t window; /* where the filter's bytes are in the pattern */
    int64_t lag;    /* a tile decides the start positions that lie this far before its bytes */
    int64_t tiles_per_warp;
    uint32_t head; /* the window's first four bytes */
    uint32_t hash, multiplier;
};

struct Tiles {
    Search search;
    int64_t tiles, groups; /* of one pass */
    int64_t tiles_per_warp;
    const Factors *factors; /* from the host, for each pattern, if one is longer than its core */
    Needle *needles;
    uint64_t *records;
    uint32_t *group_counts;
    uint16_t *pool;
    unsigned long long *pool_used;
};

static __device__ __forceinline__ int lane_index() {
    return (int)(threadIdx.x % LANES);
}

/* The sum of `value` over this lane and those before it. */
static __device__ __forceinline__ uint32_t running_sum(uint32_t value) {
#pragma unroll
    for (int distance = 1; distance < LANES; distance *= 2) {
        uint32_t earlier = __shfl_up_sync(ALL_LANES, value, distance);
        value += lane_index() >= distance ? earlier : 0;
    }
    return value;
}
