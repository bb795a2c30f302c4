/* What the tuned GPU variant's plan hands to its kernels.
 *
 * U, the forcing term and R share one layout: the five components of a point lie together, and a row's first
 * interior point is aligned. A few neighbouring points then make a run long enough for the memory, along
 * whichever axis a kernel works. */
#pragma once

#include <cuda.h>
#include <vector_types.h>

#include "problem.h"

BEGIN_C

/* ---- Copies between device memory and shared memory ---- */

/* What moves the tiles: the block's threads, or the copy engine of sm_90 and later. */
typedef enum { BY_THREADS, BY_ENGINE } Copies;

enum {
    BOX_LIMIT = 256,   /* the copy engine's, on the rows of a box and the doubles in each */
    BOX_ALIGNMENT = 16 /* doubles, in shared memory */
};

/* A field as sheets of rows, and the rectangle of it that makes a tile. A tile of even width is copied in
 * pairs of doubles, so there a row of odd length takes in the boundary. The copy engine can do no other. */
typedef struct {
    CUtensorMap map; /* the same, for the copy engine */
    double *array;
    int64_t row_stride, sheet_stride;
    int doubles, rows, sheets; /* a tile that reaches beyond these is cut short */

    int pitch, boxes, box_rows; /* a tile is boxes x box_rows rows of `pitch` doubles */
    int across, down;           /* the block's threads, laid over the tile's doubles or pairs */
    float per_thread;           /* 1 / across */
} View;

/* ---- rhs and txinvr ---- */

enum { RHS_THREADS = 512, RHS_STAGES = 3, RHS_TILE_SIDE = 46 /* at most, so that a tile is one box */ };

/* Sheet 0 is plane `first_plane` of the forcing term and R, and `first_held` of the state. */
typedef struct {
    View state; /* from point (-1, -1) of a plane */
    View forcing, change;
    int first_held, first_plane, planes_per_block;
    int width, height, tiles_x, tiles_y;
    int haloed_doubles, core_doubles;
    SpScheme scheme;
} RhsArgs;

/* Of a plane of the tile, with or without its halo. */
static inline int64_t rhs_stage_doubles(Shape tile, int halo) {
    return round_up(SP_COMPONENTS * (tile.x + 2 * halo) * (tile.y + 2 * halo), BOX_ALIGNMENT);
}

const void *sp_rhs_kernel(Copies copies);

/* Adds the launch, and gives a block's share of the grid. */
Shape sp_plan_rhs(Plan *plan, Copies copies);

/* ---- The line solves ---- */

enum {
    SOLVE_THREADS = 384,
    LINES_PER_WARP = 3,
    POINTS_PER_THREAD = 8,
    MATRIX_DOUBLES = 2 * SP_WAVES /* of a point */
};

/* Lines lie side by side in sheets, and a block takes a tile of neighbouring lines from one sheet. */
typedef struct {
    int length, sheet_lines; /* in interior points */
    int tile_lines, sheet_tiles;
    int tile_points, point_step, line_step; /* in shared memory; tile_points is even */
    int64_t spill; /* for lines too long for that, where their matrices lie in the scratch memory; else -1 */
} Tiling;

/* The views' rows are the lines along x, and cut across those along y and z. */
typedef struct {
    View state, change;
    Tiling tiling;
    double2 *spill;
    SpScheme scheme;
} SolveArgs;

static inline int line_axis(int axis) {
    return axis == 0 ? 1 : 0;
}

static inline int sheet_axis(int axis) {
    return axis == 2 ? 1 : 2;
}

const void *sp_solve_kernel(int axis, Copies copies);
const void *sp_long_solve_kernel(int axis);

/* Adds the launch for so many sheets. */
Tiling sp_plan_solve(Plan *plan, int axis, int64_t sheets, Copies copies);

END_C
