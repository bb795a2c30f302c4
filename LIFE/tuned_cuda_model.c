/* The shapes of the tuned GPU kernels' work, and a model of the cycles that each takes. */
#include "tuned_cuda.h"

#if HAVE_CUDA

#include <math.h>

enum { MARCH_START_LINES = 10 }; /* what filling its generations costs a warp */

/* In clock cycles of one scheduler, as measured on an H100. */
static const double MARCH_PASS_CYCLES = 8000, MARCH_LINE_CYCLES = 900, WEAVE_WORD_CYCLES = 8;
static const double TILE_PASS_CYCLES = 2200, TILE_ROW_CYCLES = 20, TILE_ROW_TRAFFIC_CYCLES = 85;

static double passes_in(const Course *course) {
    return (double)divide_up(course->generations, course->depth);
}

/* How many warps the busiest scheduler has to run. */
static double rounds_of(const Setting *setting, int64_t warps) {
    return (double)divide_up(warps, (int64_t)SCHEDULERS_PER_UNIT * setting->units);
}

Tiles life_lay_tiles(const Setting *setting, int64_t generations, int64_t depth, int shape,
                     int lanes_across) {
    Course course = {.form = FORM_PACKED, .depth = depth, .generations = generations};
    course = life_course(&setting->job, course, PASSES_PER_TRADE);
    int rows = tile_lane_rows[shape], halo_lanes = (int)divide_up(depth, 16);
    int useful_rows = WARP / lanes_across * rows - 2 * (int)depth;
    if (useful_rows <= 0 || lanes_across <= halo_lanes)
        return (Tiles){.cycles = INFINITY};
    int64_t tiles_across = divide_up(course.words, lanes_across - halo_lanes);
    Tiling tiling = {.width = course.length,
                     .tile_count = tiles_across * divide_up(course.computed.extent, useful_rows),
                     .row_size = (uint32_t)(course.words / 2),
                     .board_size = (uint32_t)(course.words / 2 * course.lines),
                     .rows = (uint32_t)course.lines,
                     .first_row = (uint32_t)course.computed.offset,
                     .stop_row = (uint32_t)(course.computed.offset + course.computed.extent),
                     .lanes_across = lanes_across,
                     .halo_lanes = halo_lanes,
                     .halo_rows = (int32_t)depth,
                     .useful_rows = useful_rows,
                     .tiles_across = (uint32_t)tiles_across};
    double rounds = rounds_of(setting, tiling.tile_count);
    /* With a single round, nothing hides the wait for memory. */
    double traffic = fmax(rounds, 2) * TILE_ROW_TRAFFIC_CYCLES * (rows + 1) + TILE_PASS_CYCLES;
    double cycles =
        rounds * (rows + 1) * (double)generations * TILE_ROW_CYCLES + passes_in(&course) * traffic;
    return (Tiles){course, tiling, shape, 0, cycles};
}

Tiles life_best_tiles(const Setting *setting, int64_t generations, int kernel) {
    Tiles best = {.cycles = INFINITY};
    int64_t deepest = max64(min64(generations, deepest_pass(&setting->job)), 1);
    for (int shape = 0; shape < TILE_SHAPES; shape++) {
        if (kernel >= KERNEL_FIRST_TILE && kernel != KERNEL_FIRST_TILE + shape)
            continue;
        for (int64_t depth = 4; depth <= DEEPEST_TILE; depth += 4)
            for (int lanes_across = 2; lanes_across <= WARP; lanes_across++) {
                Tiles tiles =
                    life_lay_tiles(setting, generations, min64(depth, deepest), shape, lanes_across);
                best = tiles.cycles < best.cycles ? tiles : best;
            }
    }
    return best;
}

Strips life_lay_strips(const Setting *setting, bool transposed, int64_t warps_per_unit) {
    Course course = {.form = FORM_SPLIT,
                     .transposed = transposed,
                     .words = MARCH_LEAST_WORDS,
                     .depth = MARCH_DEPTH,
                     .generations = setting->job.steps / MARCH_DEPTH * MARCH_DEPTH};
    course = life_course(&setting->job, course, PASSES_PER_TRADE);
    if (course.words / 4 * (course.lines + 2) > UINT32_MAX)
        return (Strips){.cycles = INFINITY};
    int64_t band_lanes = course.words / MARCH_LANE_WORDS + MARCH_SEAM_LANES;
    int64_t bands = max64(warps_per_unit * setting->units * MARCH_USEFUL_LANES / band_lanes, 1);
    int64_t band_lines = round_up(divide_up(course.computed.extent, bands), 2);
    int64_t warps = divide_up(divide_up(course.computed.extent, band_lines) * band_lanes, MARCH_USEFUL_LANES);
    /* A warp that has its scheduler to itself cannot hide all its waiting. */
    double rounds = fmax(rounds_of(setting, warps), 1.1);
    double pass = rounds * (double)(band_lines + MARCH_START_LINES) * MARCH_LINE_CYCLES + MARCH_PASS_CYCLES;
    double weaving =
        rounds_of(setting, course.words * course.lines / WARP) * WARP * WEAVE_WORD_CYCLES + MARCH_PASS_CYCLES;
    return (Strips){course, band_lines, warps, warps_per_unit, 0, passes_in(&course) * pass + weaving};
}

/* Where the model sees no real difference, fewer warps win. */
Strips life_best_strips(const Setting *setting, int64_t warps_per_unit) {
    Strips best = {.cycles = INFINITY};
    if (setting->job.steps < MARCH_DEPTH || deepest_pass(&setting->job) < MARCH_DEPTH)
        return best;
    for (int transposed = 0; transposed <= (setting->job.ranks == 1); transposed++)
        for (int64_t warps = 4; warps <= 64; warps += warps < 8 ? 4 : 8) {
            Strips strips = life_lay_strips(setting, transposed, warps_per_unit ? warps_per_unit : warps);
            best = strips.cycles * 1.001 < best.cycles ? strips : best;
        }
    return best;
}

#endif
