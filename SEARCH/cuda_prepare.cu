/* Before the scan: each pass's needle, and its counts set to zero. */
#include "cuda_compare.cuh"

/* The warp tries each window of the core. */
static __device__ int64_t best_window(const uint8_t *pattern, Part core) {
    int best = CORE - 1; /* the period, then the nearness to the core's start */
    for (int at = lane_index(); at + WINDOW <= core.extent; at += WARP)
        best = max(best, window_period(pattern + core.offset + at) * CORE + CORE - 1 - at);
    for (int distance = 1; distance < WARP; distance *= 2)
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
    if (threadIdx.x >= WARP)
        return;
    Needle needle = needle_of(job, pass);
    if (threadIdx.x == 0) {
        job.needles[pass] = needle;
        job.search.counts[pass] = 0;
        if (pass == 0)
            *job.pool_used = 0;
    }
}

extern "C" const void *search_prepare_kernel(void) {
    return (const void *)search_prepare;
}
