/* The tuned GPU variant: prepare the patterns, scan (scan.cuh), and join the tiles' lists. */
#include "scan.cuh"

constexpr int PREPARE_THREADS = 256, JOIN_THREADS = 512;

/* The warp tries each window of the core. */
static __device__ int64_t best_window(const uint8_t *pattern, Part core) {
    int best = CORE - 1; /* the period, then the nearness to the core's start */
    for (int at = lane_index(); at + WINDOW <= core.extent; at += LANES)
        best = max(best, window_period(pattern + core.offset + at) * CORE + CORE - 1 - at);
    for (int distance = 1; distance < LANES; distance *= 2)
        best = max(best, __shfl_xor_sync(ALL_LANES, best, distance));
    return core.offset + CORE - 1 - best % CORE;
}

static __device__ Needle needle_of(const Tiles &job, int pass) {
    Needle needle = {};
    needle.pass = pass_of(&job.search, pass);
    int64_t length = needle.pass.length;
    if (length > CORE)
        needle.factors = job.factors[pass % job.search.pattern_count];
    needle.core = core_of(length, needle.factors.critical);
    needle.window = best_window(needle.pass.pattern, needle.core);
    needle.lag = needle.window + (length <= TINY ? TINY : WINDOW);
    /* A warp may compare the whole pattern once, so its share of the text grows with the pattern. */
    needle.tiles_per_warp = max64(job.tiles_per_warp, length / (4 * TILE_BYTES));
    uint32_t window[2];
    load_words<2>(needle.pass.pattern + needle.window, window);
    needle.head = window[0];
    needle.multiplier = length <= TINY ? 0 : 0x9e3779b1u << 8 * max64(0, WINDOW - length);
    needle.hash = window_hash(window[0], window[1], needle.multiplier);
    return needle;
}

/* A block for each pass. */
static __global__ void __launch_bounds__(PREPARE_THREADS) search_prepare(const __grid_constant__ Tiles job) {
    take_turn();
    int pass = (int)blockIdx.x;
    for (int64_t group = threadIdx.x; group < job.groups; group += PREPARE_THREADS)
        job.group_counts[pass * job.groups + group] = 0;
    if (threadIdx.x >= LANES)
        return;
    Needle needle = needle_of(job, pass);
    if (threadIdx.x == 0) {
        job.needles[pass] = needle;
        job.search.counts[pass] = 0;
        if (pass == 0)
            *job.pool_used = 0;
    }
}

/* A group's lists, as a block of the join sees them. */
struct Lists {
    uint64_t earlier;             /* matches before the group */
    uint32_t ends[GROUP_TILES];   /* the group's matches up to the end of each tile */
    int64_t sources[GROUP_TILES]; /* match i of the group is at pool[sources[tile] + i] */
    uint32_t warp_counts[JOIN_THREADS / LANES];
};

/* This warp's share of the matches in earlier passes and in the pass's earlier groups. */
static __device__ uint64_t count_earlier(const Tiles &job, int pass, int group) {
    uint64_t sum = 0;
    for (int other = (int)threadIdx.x; other < pass; other += JOIN_THREADS)
        sum += job.search.counts[other];
    for (int other = (int)threadIdx.x; other < group; other += JOIN_THREADS)
        sum += job.group_counts[pass * job.groups + other];
    for (int distance = 1; distance < LANES; distance *= 2)
        sum += __shfl_xor_sync(ALL_LANES, sum, distance);
    return sum;
}

static __device__ void find_lists(const Tiles &job, int pass, int group, Lists *lists) {
    int thread = (int)threadIdx.x, warp = thread / LANES;
    int64_t tile = (int64_t)group * GROUP_TILES + thread;
    uint64_t record = thread < GROUP_TILES && tile < job.tiles ? job.records[pass * job.tiles + tile] : 0;
    uint64_t earlier = count_earlier(job, pass, group);
    uint32_t count = (uint32_t)record % (1 << COUNT_BITS), end = running_sum(count);
    if (lane_index() == LANES - 1)
        lists->warp_counts[warp] = end;
    if (thread == 0)
        lists->earlier = 0;
    __syncthreads();
    if (lane_index() == 0 && earlier)
        merge_count(&lists->earlier, earlier);
    if (thread < GROUP_TILES) {
        for (int other = 0; other < warp; other++)
            end += lists->warp_counts[other];
        lists->ends[thread] = end;
        lists->sources[thread] = (int64_t)(record >> COUNT_BITS) - (end - count);
    }
    __syncthreads();
}

/* A thread for each match of a group, which finds its tile by bisection, so that the writes are whole lines
 * however the matches are spread. The grid is groups x passes x blocks that share a group. */
static __global__ void __launch_bounds__(JOIN_THREADS) search_join(const __grid_constant__ Tiles job) {
    __shared__ Lists lists;
    int group = (int)blockIdx.x, pass = (int)blockIdx.y;
    take_turn();
    bool fits = *job.pool_used <= (uint64_t)job.search.capacity;
    int64_t origin =
        job.search.owned.offset + (int64_t)group * GROUP_TILES * TILE_BYTES - job.needles[pass].lag;
    find_lists(job, pass, group, &lists);
    uint32_t count = fits ? lists.ends[GROUP_TILES - 1] : 0, stride = gridDim.z * JOIN_THREADS;
    int64_t *positions = job.search.positions + lists.earlier;
    constexpr int AT_ONCE = 4;
    for (uint32_t first = blockIdx.z * JOIN_THREADS + threadIdx.x; first < count; first += AT_ONCE * stride) {
        int offsets[AT_ONCE];
#pragma unroll
        for (int turn = 0; turn < AT_ONCE; turn++) {
            uint32_t match = min(first + turn * stride, count - 1);
            int tile = 0;
#pragma unroll
            for (int step = GROUP_TILES / 2; step > 0; step /= 2)
                tile += lists.ends[tile + step - 1] <= match ? step : 0;
            offsets[turn] = tile * TILE_BYTES + job.pool[lists.sources[tile] + match];
        }
#pragma unroll
        for (int turn = 0; turn < AT_ONCE; turn++)
            if (first + turn * stride < count)
                positions[first + turn * stride] = origin + offsets[turn];
    }
}

enum { LAUNCH_PREPARE, LAUNCH_SCAN, LAUNCH_JOIN };

/* plan->detail: the sizes, and offsets in the scratch. */
struct Detail {
    int64_t tiles, groups, tiles_per_warp;
    int64_t factors, needles, records, group_counts, pool, pool_used;
};

static const Knob knobs[] = {
    {"block", KNOB_SHAPE, "32,64,128,256,512", "scan", "threads in a block: a multiple of 32"},
    {"loads", KNOB_CHOICE, "4,8", "scan", "loads of 16 bytes that a thread has in flight"},
    {"tiles", KNOB_NUMBER, "1,2,4", "scan", "consecutive tiles of 16 KiB that a warp scans"},
    {},
};

static void add_launch(Plan *plan, const char *name, const void *function, Shape grid, int64_t threads,
                       int64_t shared_bytes) {
    Launch launch = {};
    launch.name = name;
    launch.function = function;
    launch.grid = grid;
    launch.block = shape_of(threads, 1, 1);
    launch.shared_bytes = shared_bytes;
    launch.overlap = plan->launch_count > 0 && plan->device->architecture >= 90;
    plan_launch(plan, launch);
}

static void reserve_scratch(Plan *plan, const Search &search, Detail *detail) {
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
    if (block.x % LANES || block.x != volume(block))
        return error_set(plan->error, EXIT_USAGE,
                         "SEARCH's tuned kernel takes a block of one axis, a multiple of 32");
    const void *scan =
        plan_choice(plan, "loads", 0) ? (const void *)search_scan<8> : (const void *)search_scan<4>;
    Search search = search_sizes(plan->job);
    Detail *detail = PLAN_DETAIL(Detail, plan);
    detail->tiles = divide_up(search.held + WINDOW, TILE_BYTES);
    detail->groups = divide_up(detail->tiles, GROUP_TILES);
    detail->tiles_per_warp = plan_number(plan, "tiles", 1);
    if (detail->tiles_per_warp > GROUP_TILES)
        return error_set(plan->error, EXIT_USAGE, "a warp scans %d tiles at most", GROUP_TILES);
    reserve_scratch(plan, search, detail);

    int64_t warps = block.x / LANES, blocks = divide_up(detail->tiles, warps * detail->tiles_per_warp);
    int64_t sharers = divide_up(4 * plan->device->units, detail->groups * search.passes);
    add_launch(plan, "prepare", (const void *)search_prepare, shape_of(search.passes, 1, 1), PREPARE_THREADS,
               0);
    add_launch(plan, "scan", scan, shape_of(blocks, search.passes, 1), block.x, warps * BITMAP_BYTES);
    add_launch(plan, "join", (const void *)search_join, shape_of(detail->groups, search.passes, sharers),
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

extern "C" const Variant search_tuned_cuda = {
    "tuned", BACKEND_CUDA, "a warp filters a tile in registers; the tiles' lists are joined afterwards",
    knobs,   plan_tuned,   run_tuned,
    NULL};
