/* What the three kernels of the tuned GPU variant hand to each other.
 *
 * A warp scans a tile of the text and leaves its matches, as 16-bit offsets, wherever a common pool has
 * room. So no warp waits for another, and all the passes are one launch. The last kernel joins the tiles'
 * lists in order. */
#pragma once

#include "pattern.h"

BEGIN_C

enum {
    LANE_BYTES = 16,               /* one load of a lane, */
    ROW_BYTES = WARP * LANE_BYTES, /* and of a warp */
    TILE_ROWS = 32,
    TILE_BYTES = TILE_ROWS * ROW_BYTES,
    BITMAP_BYTES = TILE_BYTES / 8, /* a warp's share of shared memory */
    GROUP_TILES = 256,             /* joined by one block */
    COUNT_BITS = 16, /* a tile's record holds its count below the place of its list in the pool */
    TINY = 4,        /* patterns up to this long need no filter */
    PREPARE_THREADS = 256,
    JOIN_THREADS = 512
};

/* A pass with all that the scan needs to know of its pattern. */
typedef struct {
    Pass pass;
    Factors factors; /* of a pattern longer than its core */
    Part core;
    int64_t window; /* where the filter's bytes are in the pattern */
    int64_t lag;    /* a tile decides the start positions that lie this far before its bytes */
    int64_t tiles_per_warp;
    uint32_t head; /* the window's first four bytes */
    uint32_t hash, multiplier;
} Needle;

typedef struct {
    Search search;
    int64_t tiles, groups; /* of one pass */
    int64_t tiles_per_warp;
    const Factors *factors; /* from the host, for each pattern, if one is longer than its core */
    Needle *needles;
    uint64_t *records;
    uint32_t *group_counts;
    uint16_t *pool;
    unsigned long long *pool_used;
} Tiles;

const void *search_prepare_kernel(void);
const void *search_scan_kernel(int loads);
const void *search_join_kernel(void);

END_C
