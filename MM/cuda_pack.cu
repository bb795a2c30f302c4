/* Splits A and B into slots. Four threads take one group of one line, 16 terms each. The order of terms
 * within a slot is free as long as A and B agree, so each thread takes the terms that it can load well and
 * writes whole chunks, and B is transposed without shared memory. */
#include <cuda_fp16.h>

#include "cuda_split.cuh"

enum { THREADS = 256, BLOCK_LINES = THREADS / 4, TERMS = GROUP_TERMS / 4 };

/* Four runs of four terms, 16 apart, from `first` on. */
DEVICE void load_terms(float (&terms)[TERMS], const float *line, int64_t stride, int first, int count) {
    bool vectors = stride == 1 && count % 4 == 0;
#pragma unroll
    for (int run = 0; run < 4; run++) {
        int term = first + 16 * run;
        float *to = terms + 4 * run;
        if (vectors && term < count) {
            float4 four = __ldg((const float4 *)(line + term));
            to[0] = four.x, to[1] = four.y, to[2] = four.z, to[3] = four.w;
        } else {
#pragma unroll
            for (int i = 0; i < 4; i++)
                to[i] = term + i < count ? __ldg(line + (term + i) * stride) : 0;
        }
    }
}

DEVICE uint4 eight_halves(const float *values) {
    unsigned words[4];
#pragma unroll
    for (int i = 0; i < 4; i++) {
        __half2_raw pair = __floats2half2_rn(values[2 * i], values[2 * i + 1]);
        words[i] = pair.x | (unsigned)pair.y << 16;
    }
    return {words[0], words[1], words[2], words[3]};
}

/* Adding 1.5 x 2^23 rounds to a whole number, whose two's complement is then in the low bits. */
DEVICE uint4 sixteen_bytes(const float *values, float unit) {
    unsigned words[4] = {};
#pragma unroll
    for (int i = 0; i < TERMS; i++) {
        float rounded = fminf(values[i] * (1 / unit) + 0x1.8p23f, 0x1.8p23f + 127);
        words[i / 4] |= (__float_as_uint(rounded) & 255) << (i % 4 * 8);
    }
    return {words[0], words[1], words[2], words[3]};
}

/* A thread's two chunks of a slot, one in each half. */
DEVICE void store_chunks(const Side &side, int groups, int line, int slot, uint4 first, uint4 second) {
    int64_t place = (int64_t)slot * side.tile_lines + line % side.tile_lines;
    uint4 *chunks = (uint4 *)(tile_slots(side, line / side.tile_lines, groups) + place * SLOT_BYTES);
    int chunk = threadIdx.x % 4 ^ line % 8;
    chunks[chunk] = first;
    chunks[chunk ^ 4] = second;
}

/* Groups go from last to first: the survey has left the last in L2, and the product starts on the first. */
static __global__ void __launch_bounds__(THREADS) pack(const __grid_constant__ Split split) {
    let_next_kernel_start();
    int row_blocks = (split.a.lines + BLOCK_LINES - 1) / BLOCK_LINES, group = split.groups - 1 - blockIdx.y;
    bool rows = blockIdx.x < row_blocks;
    const Side &side = rows ? split.a : split.b;
    int line = (rows ? blockIdx.x : blockIdx.x - row_blocks) * BLOCK_LINES + threadIdx.x / 4;
    if (line >= side.lines)
        return;
    float entries[TERMS];
    load_terms(entries, side.entries + (rows ? (int64_t)line * split.k : line), rows ? 1 : side.lines,
               group * GROUP_TERMS + threadIdx.x % 4 * 4, split.k);
    await_kernel_before();
    Recipe recipe = split.findings->recipe;
    if (!recipe.holds)
        return;

    float scale = 1 / side.scales[line], highs[TERMS], lows[TERMS];
    bool brief = group < recipe.brief_groups;
#pragma unroll
    for (int i = 0; i < TERMS; i++) {
        entries[i] *= scale;
        highs[i] = __low2float(__float2half2_rn(entries[i]));
        /* A byte holds -128 but not 128, so such a low is carried into the high. */
        if (brief && entries[i] - highs[i] >= 127.5f * LOW_UNIT)
            highs[i] += 256 * LOW_UNIT;
        lows[i] = entries[i] - highs[i];
    }
    uint4 first = eight_halves(highs), second = eight_halves(highs + 8);
    if (brief) {
        uint4 low = sixteen_bytes(lows, LOW_UNIT), whole = sixteen_bytes(entries, ENTRY_UNIT);
        store_chunks(side, split.groups, line, group, rows ? low : whole, rows ? whole : low);
        store_chunks(side, split.groups, line, recipe.brief_groups + group, first, second);
    } else {
        store_chunks(side, split.groups, line, 2 * group, first, eight_halves(lows));
        store_chunks(side, split.groups, line, 2 * group + 1, second, eight_halves(lows + 8));
    }
}

extern "C" Launch mm_pack_launch(Split split) {
    Shape grid = {divide_up(split.a.lines, BLOCK_LINES) + divide_up(split.b.lines, BLOCK_LINES), split.groups,
                  1};
    return {"pack", NULL, (const void *)pack, grid, {THREADS, 1, 1}};
}
