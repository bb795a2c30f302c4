/* The tuned GPU variant's plan: the march or the tiles, in whichever shape a model of their cost favours. */
#include "tuned_cuda.h"

#if HAVE_CUDA

#include <math.h>

enum { MOST_STEPS_IN_A_GRAPH = 1 << 16, TYPICAL_UNITS = 132, MOST_WARPS_PER_UNIT = 1 << 16 };
enum { DEEPEST_HALOS = 2 * PASSES_PER_TRADE * DEEPEST_TILE + 1 };

static const Knob knobs[] = {
    {"kernel", KNOB_CHOICE, "march,tile12,tile20,tile32,tile48", "pass",
     "the march, or tiles of so many rows a lane"},
    {"block", KNOB_SHAPE, "32,64,128,256", "pass", "threads in a block"},
    {"warps", KNOB_NUMBER, "4,8,16,32,64", "pass", "warps launched for each multiprocessor"},
    {0},
};

/* The tiles run first. Either may have no generations. */
typedef struct {
    Tiles tiles;
    Strips strips;
} Schedule;

static int launch_strips(Plan *plan, int64_t warps, int64_t block) {
    return plan_launch(plan, (Launch){.name = "march",
                                      .function = life_march_kernel(),
                                      .grid = shape_of(divide_up(warps, block / WARP), 1, 1),
                                      .block = shape_of(block, 1, 1),
                                      .shared_bytes = block / WARP * MARCH_SHARED_PER_WARP});
}

/* Every multiprocessor gets the same number of blocks. */
static int launch_tiles(Plan *plan, int shape, int64_t warps, int64_t block) {
    int64_t blocks = round_up(divide_up(warps, block / WARP), plan->device->units);
    return plan_launch(plan, (Launch){.name = "tiles",
                                      .function = life_tile_kernel(shape),
                                      .grid = shape_of(blocks, 1, 1),
                                      .block = shape_of(block, 1, 1),
                                      .overlap = true});
}

static int64_t choose_block(Plan *plan, int64_t preset) {
    Shape block = plan_shape(plan, "block", shape_of(preset, 1, 1));
    if (volume(block) == block.x && block.x % WARP == 0 && block.x <= LARGEST_BLOCK)
        return block.x;
    error_set(plan->error, EXIT_USAGE,
              "LIFE's tuned kernels take a block of whole warps along x, %d threads at most", LARGEST_BLOCK);
    return WARP;
}

/* Returns the kernel of the cheapest schedule that the user's knobs allow. */
static int choose(Plan *plan, const Setting *setting, Schedule *schedule) {
    int64_t steps = setting->job.steps;
    int kernel = plan_choice(plan, "kernel", KERNEL_ANY);
    Strips strips = life_best_strips(setting, min64(plan_number(plan, "warps", 0), MOST_WARPS_PER_UNIT));
    Tiles rest = life_best_tiles(setting, steps % MARCH_DEPTH, KERNEL_ANY);
    Tiles all = life_best_tiles(setting, steps, kernel);
    if (kernel == KERNEL_MARCH && isinf(strips.cycles))
        error_set(plan->error, EXIT_USAGE,
                  "the march needs %d generations, as many rows on each rank, and boards under 64 GiB",
                  MARCH_DEPTH);
    if (kernel == KERNEL_MARCH || (kernel == KERNEL_ANY && strips.cycles + rest.cycles < all.cycles)) {
        *schedule = (Schedule){rest, strips};
        return KERNEL_MARCH;
    }
    *schedule = (Schedule){.tiles = all};
    return KERNEL_FIRST_TILE + all.shape;
}

/* Lays the chosen schedule out for this rank. The knobs go to the kernel that does most of the work. */
static void add_launches(Plan *plan, const Setting *own, Schedule *schedule) {
    Tiles *tiles = &schedule->tiles;
    Strips *strips = &schedule->strips;
    *tiles = life_lay_tiles(own, tiles->course.generations, tiles->course.depth, tiles->shape,
                            tiles->tiling.lanes_across);
    int64_t warps = tiles->tiling.tile_count, block = SCHEDULERS_PER_UNIT * WARP;
    if (strips->course.generations > 0) {
        *strips = life_lay_strips(own, strips->course.transposed, strips->warps_per_unit);
        bool two_fit = plan->device->shared_per_block >= LARGEST_BLOCK / WARP * MARCH_SHARED_PER_WARP;
        bool two_each = plan_number(plan, "warps", strips->warps_per_unit) > SCHEDULERS_PER_UNIT && two_fit;
        strips->launch =
            launch_strips(plan, strips->warps, choose_block(plan, two_each ? LARGEST_BLOCK : block));
    } else {
        int64_t per_unit = plan_number(plan, "warps", divide_up(warps, own->units));
        warps = min64(warps, min64(per_unit, warps) * own->units);
        block = choose_block(plan, block);
    }
    if (tiles->course.generations > 0)
        tiles->launch = launch_tiles(plan, tiles->shape, warps, block);
}

static void plan_tuned(Plan *plan) {
    Setting own = {*plan->job, plan->device->units}, common = own;
    /* Ranks must choose alike, whatever their rows and their GPUs. */
    if (own.job.ranks > 1) {
        common.job.rank = 0;
        common.units = TYPICAL_UNITS;
    }
    if (words_across(own.job.size[0]) * (life_rows(&common.job).extent + DEEPEST_HALOS) > UINT32_MAX) {
        error_set(plan->error, EXIT_CANNOT_RUN,
                  "LIFE's tuned kernels take 32 GiB of grid on one GPU at most");
        return;
    }
    Schedule *schedule = PLAN_DETAIL(Schedule, plan);
    plan_choice(plan, "kernel", choose(plan, &common, schedule));
    if (failed(plan->error))
        return;
    add_launches(plan, &own, schedule);
    plan_scratch(
        plan, max64(life_course_bytes(&schedule->tiles.course), life_course_bytes(&schedule->strips.course)));
    plan->graph = own.job.steps <= MOST_STEPS_IN_A_GRAPH;
}

static void run_tiles(Run *run, const uint32_t *from, uint32_t *to, Part span) {
    const Tiles *tiles = &PLAN_DETAIL(const Schedule, run->plan)->tiles;
    Tiling tiling = tiles->tiling;
    tiling.from = from;
    tiling.to = to;
    tiling.generations = (int32_t)span.extent;
    tiling.lead = span.offset ? 0 : tiles->course.generations;
    run_launch(run, tiles->launch, &tiling);
}

static void run_strips(Run *run, const uint32_t *from, uint32_t *to, Part span) {
    (void)span;
    const Strips *strips = &PLAN_DETAIL(const Schedule, run->plan)->strips;
    const Course *course = &strips->course;
    March march = {.one = 1,
                   .minus_one = ~0U,
                   .from = from,
                   .to = to,
                   .line_size = (uint32_t)(course->words / 4),
                   .board_size = (uint32_t)(course->words / 4 * course->lines),
                   .lines = (int32_t)course->lines,
                   .first_line = (int32_t)course->computed.offset,
                   .stop_line = (int32_t)(course->computed.offset + course->computed.extent),
                   .band_lines = (int32_t)strips->band_lines};
    for (int i = 0; i < COUNT_OF(march.seams); i++)
        march.seams[i] = seam_of(course, i);
    run_launch(run, strips->launch, &march);
}

static void run_tuned(Run *run) {
    const Schedule *schedule = PLAN_DETAIL(const Schedule, run->plan);
    bool tiled = schedule->tiles.course.generations > 0;
    if (tiled)
        life_run_course(run, &schedule->tiles.course, LIFE_INPUT, run_tiles);
    if (schedule->strips.course.generations > 0)
        life_run_course(run, &schedule->strips.course, tiled ? LIFE_OUTPUT : LIFE_INPUT, run_strips);
}

const Variant life_tuned_cuda = {
    .name = "tuned",
    .backend = BACKEND_CUDA,
    .summary = "a bit a cell, a circuit of 7.5 gates, many generations in registers",
    .knobs = knobs,
    .plan = plan_tuned,
    .run = run_tuned,
};

#endif
