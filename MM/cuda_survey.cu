/* One pass over A and B finds each line's scale, and from the worst lines the recipe for the product. */
#include <float.h>

#include "cuda_split.cuh"

enum {
    SIDE = SURVEY_LINES, /* a block has as many threads for each line */
    IN_FLIGHT = 8,       /* loads of a thread */
    THREADS = SIDE * SIDE,
    MOST_EXPONENT = 50, /* within 2^50 of 1, squares and restored sums neither overflow nor underflow */
    LEAST_TERMS = 192   /* with fewer, plain fp32 is the more exact */
};

/* Two blocks, where a multiprocessor holds that many threads. */
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
#define RESIDENT_BLOCKS 2
#else
#define RESIDENT_BLOCKS 1
#endif

struct Tally {
    float most, least, squares;
    int count;     /* of normal numbers */
    uint64_t logs; /* their magnitudes' bits, which are 2^23 (127 + log2), or slightly less */
};

static_assert(sizeof(Tally) == TALLY_BYTES, "the plan reserves the tallies");

DEVICE void add_entry(Tally &tally, float entry) {
    tally.most = fmaxf(tally.most, entry);
    tally.least = fminf(tally.least, entry);
    tally.squares += entry * entry;
    if (fabsf(entry) >= FLT_MIN) {
        tally.count++;
        tally.logs += __float_as_uint(entry) & 0x7fffffff;
    }
}

DEVICE Tally tally_terms(const float *line, int64_t stride, int first, int terms) {
    Tally tally = {};
    line += first * stride;
    for (int left = terms - first; left > 0; left -= IN_FLIGHT * SIDE) {
        float entries[IN_FLIGHT];
#pragma unroll
        for (int i = 0; i < IN_FLIGHT; i++, line += SIDE * stride)
            entries[i] = i * SIDE < left ? __ldg(line) : 0;
#pragma unroll
        for (float entry : entries)
            add_entry(tally, entry);
    }
    return tally;
}

DEVICE Tally join_over_warp(Tally tally) {
    for (int lanes = 16; lanes; lanes /= 2) {
        tally.most = fmaxf(tally.most, __shfl_xor_sync(ALL_LANES, tally.most, lanes));
        tally.least = fminf(tally.least, __shfl_xor_sync(ALL_LANES, tally.least, lanes));
    }
    return {tally.most, tally.least, sum_over_warp(tally.squares), sum_over_warp(tally.count),
            sum_over_warp(tally.logs)};
}

/* Leaves a slice's tally of the warp's line. The last of the line's blocks gets the whole line's, and true.
 */
DEVICE bool join_slices(const Split &split, Tally &tally) {
    volatile Tally *kept = (Tally *)split.tallies + (blockIdx.x * SIDE + threadIdx.y) * gridDim.y;
    if (threadIdx.x == 0)
        *(Tally *)&kept[blockIdx.y] = tally;
    __threadfence();
    __syncthreads();
    bool first_thread = threadIdx.x + threadIdx.y == 0;
    if (!__syncthreads_or(first_thread &&
                          atomicAdd(&split.findings->slices_done[blockIdx.x], 1) == gridDim.y - 1))
        return false;
    __threadfence();
    kept += threadIdx.x;
    tally = join_over_warp(threadIdx.x < gridDim.y
                               ? Tally{kept->most, kept->least, kept->squares, kept->count, kept->logs}
                               : Tally{});
    return true;
}

DEVICE float power_of_two(int exponent) {
    return __int_as_float((exponent + 127) << 23);
}

/* A line of zeros gives exact zeros whatever the recipe, so it has no say. */
DEVICE Worst judge_line(const Tally &tally, int terms, float *scale) {
    int peak = max(__float_as_int(fabsf(tally.most)), __float_as_int(fabsf(tally.least)) - 1);
    int exponent = (peak >> 23) - 126; /* the least with every entry in [-2^exponent, 2^exponent) */
    *scale = 1;
    if (tally.most == 0 && tally.least == 0)
        return {};
    if (abs(exponent) > MOST_EXPONENT)
        return {INFINITY, 0, 0};
    *scale = power_of_two(exponent - SCALED_BITS);
    int64_t smallness = ((int64_t)tally.count * (exponent + 127) << 23) - (int64_t)tally.logs;
    return {float(terms - tally.count), float(smallness) * 0x1p-23f,
            power_of_two(2 * exponent) * float(terms) / tally.squares};
}

/* Numbers that are not negative are ordered as their bits are. */
DEVICE void keep_worse(Worst *worst, Worst line) {
    atomicMax((int *)&worst->zeros, __float_as_int(line.zeros));
    atomicMax((int *)&worst->smallness, __float_as_int(line.smallness));
    atomicMax((int *)&worst->faintness, __float_as_int(line.faintness));
}

/* docs/mm.md derives these. Any row and column have `shared` terms that are not zero, and an arithmetic mean
 * is at least the geometric one, so `least_sum` bounds their sum of |a| |b| from below. */
DEVICE Recipe choose_recipe(Worst a, Worst b, const Split &split) {
    float terms = float(split.k), shared = terms - a.zeros - b.zeros;
    if (shared < LEAST_TERMS)
        return {};
    float least_sum = shared * exp2f(-(a.smallness + b.smallness) / shared);
    if (least_sum < 0x1p-14f * sqrtf(terms))
        return {};
    /* Lines of nearly constant size round less evenly, so none counts as brighter than a uniform one. */
    float faintness = fmaxf(a.faintness, 3) + fmaxf(b.faintness, 3);
    float typical_term = 3 * least_sum / terms;
    float evenness = fminf(1, typical_term * typical_term * a.faintness * b.faintness);
    float within_mean_error = terms * shared * evenness / (1680 * faintness);
    float within_error_bound = terms * least_sum / 256;
    int brief = int(fminf(fminf(within_mean_error, within_error_bound) / GROUP_TERMS, float(split.groups)));
    bool worthwhile = split.may_be_brief && 4 * brief >= split.groups;
    /* Tensor cores round towards zero, which biases a sum of like signs. Runs of 2 sqrt(terms) at most keep
     * that below the rounding error of a plain sum. */
    return {1, worthwhile ? brief : 0, max(1, int(roundf(2 * sqrtf(shared) / GROUP_TERMS)))};
}

DEVICE Worst reread(const Worst *worst) {
    return {__ldcg(&worst->zeros), __ldcg(&worst->smallness), __ldcg(&worst->faintness)};
}

/* The first blocks take rows of A, a warp each. The others take columns of B, a lane each, and transpose
 * their tallies. The last block to finish writes the recipe. */
static __global__ void __launch_bounds__(THREADS, RESIDENT_BLOCKS)
    survey(const __grid_constant__ Split split) {
    __shared__ Tally tallies[SIDE][SIDE + 1];
    __shared__ Worst worst;
    let_next_kernel_start();
    int row_blocks = (split.a.lines + SIDE - 1) / SIDE, lane = threadIdx.x, warp = threadIdx.y;
    bool rows = blockIdx.x < row_blocks;
    const Side &side = rows ? split.a : split.b;
    int first_line = (rows ? blockIdx.x : blockIdx.x - row_blocks) * SIDE;
    int64_t line = min(first_line + (rows ? warp : lane), side.lines - 1);
    int slice_terms = (split.k + gridDim.y * SIDE - 1) / (gridDim.y * SIDE) * SIDE;
    int first = blockIdx.y * slice_terms, stop = min(first + slice_terms, split.k);
    if (rows)
        tallies[warp][lane] = tally_terms(side.entries + line * split.k, 1, first + lane, stop);
    else
        tallies[lane][warp] = tally_terms(side.entries + line, side.lines, first + warp, stop);
    if (lane + warp == 0)
        worst = {};
    __syncthreads();

    Tally tally = join_over_warp(tallies[warp][lane]);
    if (gridDim.y > 1 && !join_slices(split, tally))
        return;
    if (lane == 0 && first_line + warp < side.lines)
        keep_worse(&worst, judge_line(tally, split.k, &side.scales[first_line + warp]));
    __syncthreads();

    if (lane + warp == 0) {
        Findings *findings = split.findings;
        keep_worse(rows ? &findings->a : &findings->b, worst);
        __threadfence();
        if (atomicAdd(&findings->blocks_done, 1) == gridDim.x - 1) {
            __threadfence();
            findings->recipe = choose_recipe(reread(&findings->a), reread(&findings->b), split);
        }
    }
}

extern "C" Launch mm_survey_launch(Split split, int units) {
    Shape grid = {divide_up(split.a.lines, SIDE) + divide_up(split.b.lines, SIDE), 1, 1};
    if (grid.x <= FEW_SURVEY_BLOCKS)
        grid.y = max64(min64(min64(2 * units / grid.x, split.k / (4 * IN_FLIGHT * SIDE)), WARP), 1);
    return {"survey", NULL, (const void *)survey, grid, {SIDE, SIDE, 1}};
}
