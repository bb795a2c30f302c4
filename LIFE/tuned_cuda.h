/* The two kernels of the tuned GPU variant. In both, a warp works alone and keeps its cells in registers. */
#pragma once

#include "course.h"

BEGIN_C

enum { LARGEST_BLOCK = 256 };

/* ---- cuda_march.cu: a warp streams down a strip of a split board ---- */

enum {
    MARCH_DEPTH = 8,
    MARCH_LANE_WORDS = 8,
    MARCH_USEFUL_LANES = WARP - 2,
    MARCH_SEAM_LANES = 2,
    MARCH_LEAST_WORDS = WARP * MARCH_LANE_WORDS,
    MARCH_SHARED_PER_WARP = 9216
};

/* Offsets into a board count 16 bytes. */
typedef struct {
    const uint32_t *from;
    uint32_t *to;
    uint32_t line_size, board_size;
    int32_t lines, first_line, stop_line;
    int32_t band_lines;      /* even */
    uint32_t one, minus_one; /* unknown to the compiler, which would turn products into sums */
    Seam seams[MARCH_SEAM_LANES * MARCH_LANE_WORDS];
} March;

const void *life_march_kernel(void);

/* ---- cuda_tile.cu: a warp holds a tile of a packed board ---- */

enum { TILE_SHAPES = 4 };
static const int tile_lane_rows[TILE_SHAPES] = {12, 20, 32, 48};

/* Offsets into a board count 8 bytes. */
typedef struct {
    const uint32_t *from;
    uint32_t *to;
    int64_t width, tile_count;
    uint32_t row_size, board_size;
    uint32_t rows, first_row, stop_row;
    int32_t lanes_across, halo_lanes; /* a lane is a word wide */
    int32_t halo_rows, useful_rows;
    uint32_t tiles_across;
    int32_t generations;
    int64_t lead; /* how many columns further on the cells are read than written */
} Tiling;

const void *life_tile_kernel(int shape);

/* ---- tuned_cuda_model.c ---- */

enum { SCHEDULERS_PER_UNIT = 4, PASSES_PER_TRADE = 8, DEEPEST_TILE = 48 };
enum { KERNEL_MARCH, KERNEL_FIRST_TILE, KERNEL_ANY = -1 };

typedef struct {
    Course course;
    Tiling tiling;
    int shape, launch;
    double cycles;
} Tiles;

typedef struct {
    Course course;
    int64_t band_lines, warps, warps_per_unit;
    int launch;
    double cycles;
} Strips;

/* What the choices depend on. */
typedef struct {
    Job job;
    int64_t units;
} Setting;

/* The cycles are infinite for a shape that cannot work. A `warps_per_unit` of 0 leaves it open. */
Tiles life_lay_tiles(const Setting *setting, int64_t generations, int64_t depth, int shape, int lanes_across);
Tiles life_best_tiles(const Setting *setting, int64_t generations, int kernel);
Strips life_lay_strips(const Setting *setting, bool transposed, int64_t warps_per_unit);
Strips life_best_strips(const Setting *setting, int64_t warps_per_unit);

END_C

#ifdef __CUDACC__
#include "platform/cuda_device.cuh"

typedef uint32_t Word;
#include "circuit.h"

/* `offset + step` on a board of `size`, where the sum does not overflow and is below twice the size. */
DEVICE uint32_t step_down(uint32_t offset, uint32_t step, uint32_t size) {
    return min(offset + step, offset + step - size);
}
#endif
