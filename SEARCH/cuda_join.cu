/* After the scan: the tiles' lists become positions in order. */
#include "platform/cuda_device.cuh"
#include "tuned_cuda.h"

/* A group's lists, as a block of the join sees them. */
struct Lists {
    uint64_t earlier;             /* matches before the group */
    uint32_t ends[GROUP_TILES];   /* the group's matches up to the end of each tile */
    int64_t sources[GROUP_TILES]; /* match i of the group is at pool[sources[tile] + i] */
    uint32_t warp_counts[JOIN_THREADS / WARP];
};

/* This warp's share of the matches in earlier passes and in the pass's earlier groups. */
static __device__ uint64_t count_earlier(const Tiles &job, int pass, int group) {
    uint64_t sum = 0;
    for (int other = (int)threadIdx.x; other < pass; other += JOIN_THREADS)
        sum += job.search.counts[other];
    for (int other = (int)threadIdx.x; other < group; other += JOIN_THREADS)
        sum += job.group_counts[pass * job.groups + other];
    return sum_over_warp(sum);
}

static __device__ void find_lists(const Tiles &job, int pass, int group, Lists *lists) {
    int thread = (int)threadIdx.x, warp = thread / WARP;
    int64_t tile = (int64_t)group * GROUP_TILES + thread;
    uint64_t record = thread < GROUP_TILES && tile < job.tiles ? job.records[pass * job.tiles + tile] : 0;
    uint64_t earlier = count_earlier(job, pass, group);
    uint32_t count = (uint32_t)record % (1 << COUNT_BITS), end = running_sum(count);
    if (lane_index() == WARP - 1)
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

extern "C" const void *search_join_kernel(void) {
    return (const void *)search_join;
}
