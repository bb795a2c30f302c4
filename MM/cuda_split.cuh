/* Where the split product's kernels find a tile's slots, and how they store its sums. */
#pragma once

#include "cuda_schedule.cuh"
#include "tuned_cuda_split.h"

DEVICE const char *tile_slots(const Side &side, int tile, int groups) {
    return side.slots + (int64_t)tile * 2 * groups * side.tile_lines * SLOT_BYTES;
}

/* Stores a warp's sums for 16 rows and `count` x 8 columns, which lie in registers as mma leaves them. */
template <int count>
DEVICE void store_sums(const Split &split, int slice, int row, int column, const float *sums) {
    int lane = lane_index(), width = split.b.lines;
    row += lane / 4;
    column += lane % 4 * 2;
    float row_scales[2] = {split.a.scales[row], split.a.scales[row + 8]};
    float *c = split.c + ((int64_t)slice * split.a.lines + row) * width + column;
#pragma unroll
    for (int i = 0; i < count; i++) {
        float2 scales = __ldg((const float2 *)(split.b.scales + column + 8 * i));
#pragma unroll
        for (int half = 0; half < 2; half++) {
            float *to = c + (int64_t)8 * half * width + 8 * i;
            float2 pair = {sums[4 * i + 2 * half] * row_scales[half] * scales.x,
                           sums[4 * i + 2 * half + 1] * row_scales[half] * scales.y};
            int room = row + 8 * half < split.a.lines ? width - column - 8 * i : 0;
            if (room > 0 && width % 2 == 0)
                __stcs((float2 *)to, pair);
            if (room > 0 && width % 2)
                to[0] = pair.x;
            if (room > 1 && width % 2)
                to[1] = pair.y;
        }
    }
}
