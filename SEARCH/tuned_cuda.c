/* The tuned GPU variant: prepare the patterns, scan, and join the tiles' lists. */
#include "tuned_cuda.h"

#if HAVE_CUDA

enum { LAUNCH_PREPARE, LAUNCH_SCAN, LAUNCH_JOIN };

/* plan->detail: the sizes, and offsets in the scratch. */
typedef struct {
    int64_t tiles, groups, tiles_per_warp;
    int64_t factors, needles, records, group_counts, pool, pool_used;
} Detail;

static const Knob knobs[] = {
    {"block", KNOB_SHAPE, "32,64,128,256,512", "scan", "threads in a block: a multiple of 32"},
    {"loads", KNOB_CHOICE, "4,8", "scan", "loads of 16 bytes that a thread has in flight"},
    {"tiles", KNOB_NUMBER, "1,2,4", "scan", "consecutive tiles of 16 KiB that a warp scans"},
    {0},
};

static void add_launch(Plan *plan, const char *name, const void *function, Shape grid, int64_t threads,
                       int64_t shared_bytes) {
    plan_launch(plan, (Launch){.name = name,
                               .function = function,
                               .grid = grid,
                               .block = shape_of(threads, 1, 1),
                               .shared_bytes = shared_bytes,
                               .overlap = plan->launch_count > 0});
}

static void reserve_scratch(Plan *plan, Search search, Detail *detail) {
    detail->factors = plan_scratch(plan, search.pattern_count * (int64_t)sizeof(Factors));
    detail->needles = plan_scratch(plan, search.passes * (int64_t)sizeof(Needle));
    detail->records = plan_scratch(plan, 8 * search.passes * detail->tiles);
    detail->group_counts = plan_scratch(plan, 4 * search.passes * detail->groups);
    detail->pool = plan_scratch(plan, 2 * search.capacity);
    detail->pool_used = plan_scratch(plan, 8);
}

static bool has_long_pattern(const Job *job) {
    return search_patterns(job)->longest > CORE;
}

static void plan_tuned(Plan *plan) {
    Shape block = plan_shape(plan, "block", shape_of(128, 1, 1));
    if (block.x % WARP || block.x != volume(block))
        error_set(plan->error, EXIT_USAGE,
                  "SEARCH's tuned kernel takes a block of one axis, a multiple of 32");
    const void *scan = search_scan_kernel(4 << plan_choice(plan, "loads", 0));
    Search search = search_sizes(plan->job);
    Detail *detail = PLAN_DETAIL(Detail, plan);
    detail->tiles = divide_up(search.held + WINDOW, TILE_BYTES);
    detail->groups = divide_up(detail->tiles, GROUP_TILES);
    detail->tiles_per_warp = plan_number(plan, "tiles", 1);
    if (detail->tiles_per_warp > GROUP_TILES)
        error_set(plan->error, EXIT_USAGE, "a warp scans %d tiles at most", GROUP_TILES);
    if (failed(plan->error))
        return;
    reserve_scratch(plan, search, detail);

    int64_t warps = block.x / WARP, blocks = divide_up(detail->tiles, warps * detail->tiles_per_warp);
    int64_t sharers = divide_up(4 * plan->device->units, detail->groups * search.passes);
    add_launch(plan, "prepare", search_prepare_kernel(), shape_of(search.passes, 1, 1), PREPARE_THREADS, 0);
    add_launch(plan, "scan", scan, shape_of(blocks, search.passes, 1), block.x, warps * BITMAP_BYTES);
    add_launch(plan, "join", search_join_kernel(), shape_of(detail->groups, search.passes, sharers),
               JOIN_THREADS, 0);
    plan->graph = plan->job->ranks == 1 && !has_long_pattern(plan->job);
}

/* One host thread factors a long pattern far sooner than one GPU thread. The wait puts it on the clock. */
static void send_factors(Run *run, void *destination) {
    const Patterns *patterns = search_patterns(run->job);
    Factors factors[MOST_PATTERNS];
    device_wait(run->device, run->error);
    for (int64_t index = 0; index < patterns->count; index++)
        factors[index] = search_factors(pattern_bytes(patterns, index), pattern_length(patterns, index));
    device_write(run->device, destination, factors, patterns->count * (int64_t)sizeof(Factors), run->error);
}

static void run_tuned(Run *run) {
    const Detail *detail = PLAN_DETAIL(const Detail, run->plan);
    char *scratch = run->scratch;
    Tiles job = {search_of(run),
                 detail->tiles,
                 detail->groups,
                 detail->tiles_per_warp,
                 (Factors *)(scratch + detail->factors),
                 (Needle *)(scratch + detail->needles),
                 (uint64_t *)(scratch + detail->records),
                 (uint32_t *)(scratch + detail->group_counts),
                 (uint16_t *)(scratch + detail->pool),
                 (unsigned long long *)(scratch + detail->pool_used)};
    run_phase(run, "prepare");
    if (has_long_pattern(run->job))
        send_factors(run, scratch + detail->factors);
    run_launch(run, LAUNCH_PREPARE, &job);
    run_phase(run, "scan");
    run_launch(run, LAUNCH_SCAN, &job);
    run_phase(run, "join");
    run_launch(run, LAUNCH_JOIN, &job);
    search_total_counts(run);
}

const Variant search_tuned_cuda = {
    .name = "tuned",
    .backend = BACKEND_CUDA,
    .summary = "a warp filters a tile in registers; the tiles' lists are joined afterwards",
    .knobs = knobs,
    .plan = plan_tuned,
    .run = run_tuned,
};

#endif
