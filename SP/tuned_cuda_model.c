/* The shapes of the tuned GPU kernels' tiles. Each default is the cheapest under a rough model of the cycles
 * that it takes, fitted on an H100: a block alone takes its `latency`, and keeps its multiprocessor from
 * other blocks for its `work`. */
#include "problem.h"

#if HAVE_CUDA

#include <math.h>

#include "tuned_cuda.h"

enum {
    SOLVE_WARPS = SOLVE_THREADS / WARP,
    REGISTER_WARPS = 16, /* that a multiprocessor has registers for; of zsolve, which keeps U, SOLVE_WARPS */
    DEEPEST_MARCH = 40,  /* planes; beyond it blocks drift apart, and miss each other's halos in the cache */
    LONG_TILE_LINES = 12,
    BARRIER_BYTES = 128,
    SHARED_RESERVE = 1024 /* what the system takes of shared memory for each block */
};

static int64_t resident_blocks(const Device *device, int64_t shared_bytes, int64_t warps,
                               int register_warps) {
    shared_bytes += BARRIER_BYTES;
    if (shared_bytes > device->shared_per_block)
        return 0;
    return min64(register_warps / warps, max64(device->shared_per_unit / (shared_bytes + SHARED_RESERVE), 1));
}

static void add_launch(Plan *plan, const char *name, const void *function, int64_t blocks, int64_t threads,
                       int64_t shared_bytes) {
    plan_launch(plan, (Launch){.name = name,
                               .function = function,
                               .grid = shape_of(blocks, 1, 1),
                               .block = shape_of(threads, 1, 1),
                               .shared_bytes = shared_bytes,
                               .overlap = true});
}

/* ---- rhs ---- */

static int64_t rhs_blocks(const Job *job, Shape tile) {
    return divide_up(job->size[0] - 2, tile.x) * divide_up(job->size[1] - 2, tile.y) *
           divide_up(sp_slab(job).extent, tile.z);
}

static int64_t rhs_shared_bytes(Shape tile) {
    return (RHS_STAGES * rhs_stage_doubles(tile, SP_HALO) + (RHS_STAGES + 1) * rhs_stage_doubles(tile, 0)) *
           (int64_t)sizeof(double);
}

static double rhs_cycles(const Plan *plan, Shape tile) {
    int64_t warps = divide_up(tile.x * tile.y, WARP);
    int64_t resident = resident_blocks(plan->device, rhs_shared_bytes(tile), warps, REGISTER_WARPS);
    if (resident == 0)
        return INFINITY;
    double planes = (double)tile.z + 2, halo = (double)(4 * tile.x + 8 * tile.y);
    double latency = 3000 * planes, work = planes * (9 * WARP * (double)warps + 2 * halo);
    int64_t each = divide_up(rhs_blocks(plan->job, tile), plan->device->units), rounds = each / resident;
    int64_t last = each % resident;
    return (double)rounds * hypot(latency, (double)resident * work) +
           (last ? hypot(latency, (double)last * work) : 0);
}

/* Gives the tile its best depth, of those that cut the planes evenly. */
static double choose_depth(const Plan *plan, Shape *tile) {
    const int64_t planes = sp_slab(plan->job).extent;
    double least = INFINITY;
    tile->z = planes;
    for (int64_t cuts = divide_up(planes, DEEPEST_MARCH); cuts <= planes; cuts += 1 + cuts / 64) {
        Shape tried = shape_of(tile->x, tile->y, divide_up(planes, cuts));
        double cycles = rhs_cycles(plan, tried);
        if (cycles < least) {
            least = cycles;
            *tile = tried;
        }
    }
    return least;
}

static Shape best_rhs_tile(const Plan *plan) {
    const int64_t columns = plan->job->size[0] - 2, rows = plan->job->size[1] - 2;
    Shape best = shape_of(2, 1, 1);
    double least = INFINITY;
    for (int64_t threads = RHS_THREADS; threads >= 2 * WARP; threads /= 2)
        for (int64_t width = 2; width <= min64(columns + 1, RHS_TILE_SIDE); width += 2) {
            Shape tile =
                shape_of(width, divide_up(rows, divide_up(rows, min64(threads / width, RHS_TILE_SIDE))), 1);
            double cycles = choose_depth(plan, &tile);
            if (cycles < least) {
                least = cycles;
                best = tile;
            }
        }
    return shape_of(best.x, best.y, 1);
}

Shape sp_plan_rhs(Plan *plan, Copies copies) {
    Shape tile = plan_shape(plan, "block", best_rhs_tile(plan));
    if (tile.x % 2 || tile.z != 1 || max64(tile.x, tile.y) > RHS_TILE_SIDE || tile.x * tile.y > RHS_THREADS) {
        error_set(plan->error, EXIT_USAGE,
                  "a block of %ldx%ldx%ld does not suit SP's rhs, which takes an even width, a depth of 1, "
                  "sides of %d and %d threads at most",
                  tile.x, tile.y, tile.z, RHS_TILE_SIDE, RHS_THREADS);
        return tile;
    }
    choose_depth(plan, &tile);
    tile.z = min64(plan_number(plan, "planes", tile.z), sp_slab(plan->job).extent);
    add_launch(plan, "rhs", sp_rhs_kernel(copies), rhs_blocks(plan->job, tile),
               round_up(tile.x * tile.y, WARP), rhs_shared_bytes(tile));
    return tile;
}

/* ---- The solves ---- */

/* Lines along x lie one after the other in shared memory. These lengths put them in different banks. */
static int64_t padded_length(int64_t length) {
    while (length % 16 != 2 && length % 16 != 4 && length % 16 != 12)
        length++;
    return length;
}

/* Lines along y and z lie side by side, in equal boxes that are each aligned. */
static int64_t boxed_length(int64_t length, int64_t lines) {
    int64_t boxes = divide_up(length, BOX_LIMIT), rows = divide_up(length, boxes);
    while (rows * lines % BOX_ALIGNMENT)
        rows++;
    return boxes * rows;
}

/* A candidate tile. It is too large for shared memory if no block is resident. */
typedef struct {
    int64_t lines, points, warps, shared_bytes, resident;
} Tile;

static Tile tile_of(const Plan *plan, int axis, int64_t lines) {
    int64_t length = plan->job->size[axis] - 2;
    Tile tile = {lines, lines * (axis == 0 ? padded_length(length) : boxed_length(length, lines))};
    tile.warps = max64(divide_up(tile.points, WARP * POINTS_PER_THREAD), divide_up(lines, LINES_PER_WARP));
    tile.shared_bytes = tile.points * (SP_COMPONENTS + MATRIX_DOUBLES) * (int64_t)sizeof(double);
    if (tile.warps <= SOLVE_WARPS)
        tile.resident = resident_blocks(plan->device, tile.shared_bytes, tile.warps,
                                        axis == 2 ? SOLVE_WARPS : REGISTER_WARPS);
    return tile;
}

static int64_t tile_count(const Plan *plan, int axis, int64_t sheets, int64_t lines) {
    return sheets * divide_up(plan->job->size[line_axis(axis)] - 2, lines);
}

/* Rows of an odd number of points are copied by the threads, a double at a time. */
static bool is_narrow(int axis, int64_t lines) {
    return axis != 0 && lines % 2;
}

static double solve_cycles(const Plan *plan, int axis, int64_t sheets, Tile tile) {
    const double length = (double)plan->job->size[axis] - 2, points = (double)tile.points;
    double latency = 2600 + 47 * length + 2.5 * points;
    double work = 6 * points + 2.4 * length * (double)divide_up(tile.lines, LINES_PER_WARP);
    if (axis != 0 && tile.lines % 4) /* its rows split the memory's sectors */
        work += 5.2 * length;
    if (is_narrow(axis, tile.lines)) {
        latency += 500;
        work += 6 * points;
    }
    int64_t each = divide_up(tile_count(plan, axis, sheets, tile.lines), plan->device->units);
    return latency + hypot((double)divide_up(each, tile.resident) * latency, (double)each * work);
}

static int64_t best_lines(const Plan *plan, int axis, int64_t sheets) {
    const int64_t sheet_lines = plan->job->size[line_axis(axis)] - 2;
    /* If no tile fits, the long lines are spread over the multiprocessors. */
    int64_t best = round_up(min64(divide_up(sheets * sheet_lines, plan->device->units), LONG_TILE_LINES), 4);
    double least = INFINITY;
    for (int64_t lines = 1; lines <= sheet_lines + 1; lines++) {
        Tile tile = tile_of(plan, axis, lines);
        if (tile.resident == 0)
            break;
        double cycles = solve_cycles(plan, axis, sheets, tile);
        if (cycles < least) {
            least = cycles;
            best = lines;
        }
    }
    return best;
}

Tiling sp_plan_solve(Plan *plan, int axis, int64_t sheets, Copies copies) {
    static const char *const names[] = {"xsolve", "ysolve", "zsolve"};
    static const char *const knobs[] = {"x_lines", "y_lines", "z_lines"};
    const Device *device = plan->device;
    const int64_t length = plan->job->size[axis] - 2, sheet_lines = plan->job->size[line_axis(axis)] - 2;
    const int64_t lines = plan_number(plan, knobs[axis], best_lines(plan, axis, sheets));
    if (lines > LINES_PER_WARP * SOLVE_WARPS) {
        error_set(plan->error, EXIT_USAGE, "%s must be %d at most, not %ld", knobs[axis],
                  LINES_PER_WARP * SOLVE_WARPS, lines);
        return (Tiling){0};
    }

    const Tile tile = tile_of(plan, axis, lines);
    const int64_t tiles = tile_count(plan, axis, sheets, lines);
    int64_t spill = -1;
    if (tile.resident == 0) {
        int64_t blocks = min64(tiles, device->units);
        spill = plan_scratch(plan, blocks * lines * length * MATRIX_DOUBLES * (int64_t)sizeof(double));
        add_launch(plan, names[axis], sp_long_solve_kernel(axis), blocks, SOLVE_THREADS, 0);
    } else {
        /* Warps that no other block can use speed up the copies and the work on points. */
        int64_t sharing = min64(tile.resident, divide_up(tiles, device->units));
        int64_t warps = max64(tile.warps, min64(SOLVE_WARPS / sharing, divide_up(tile.points, 2 * WARP)));
        add_launch(plan, names[axis], sp_solve_kernel(axis, is_narrow(axis, lines) ? BY_THREADS : copies),
                   tiles, WARP * warps, tile.shared_bytes);
    }
    return (Tiling){(int)length,
                    (int)sheet_lines,
                    (int)lines,
                    (int)divide_up(sheet_lines, lines),
                    (int)tile.points,
                    axis == 0 ? 1 : (int)lines,
                    axis == 0 ? (int)(tile.points / lines) : 1,
                    spill};
}

#endif
