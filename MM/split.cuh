/* fp32 products on tensor cores: what the kernels share.
 *
 * A line (a row of A or a column of B) is scaled by a power of two into [-2^15, 2^15), and each entry is
 * split into an fp16 number `high` and what is left, `low`. Then a b = high high + low high + high low to
 * about fp32's accuracy (Ootomo and Yokota, 2022). A group of 64 terms takes one of two forms:
 *
 *   full    `low` is fp16 too: three fp16 products.
 *   brief   the two corrections take `low` and the entry itself as 8-bit integers, which tensor cores
 *           multiply twice as fast. Its error grows as the root of the number of terms, and plain fp32's in
 *           proportion to it, so a long product can afford it.
 *
 * A survey of the lines decides how many groups are brief, or that the split cannot hold the input at all. */
#pragma once

#include "problem.h"
#include "schedule.cuh"

/* A slot is 128 bytes of one line, as eight chunks of 16; chunk c lies at c ^ (line % 8), the swizzle that
 * wgmma and ldmatrix read without bank conflicts. A group fills two slots:
 *
 *   full    32 highs and their 32 lows, twice
 *   brief   64 lows and 64 entries as integers, in the opposite order for B; and 64 highs
 *
 * A line holds the brief groups' integers, then their highs, then the full groups. Lines are stored as
 * [tile][slot][line], so a tile's slot is one run of bytes, ready to be copied to shared memory. */
enum { GROUP_TERMS = 64, SLOT_BYTES = 128, TILE_ROWS = 128, SCALED_BITS = 15 };

/* What one unit of a brief integer stands for. */
constexpr float LOW_UNIT = 0x1p-4f, ENTRY_UNIT = 0x1p8f;

struct Side {
    const float *entries;
    char *slots;
    float *scales; /* of each line: the power of two that restores it; padded to whole tiles */
    int lines;
    int tile_lines;
};

struct Recipe {
    int holds; /* if not, the fp32 pipe computes the product */
    int brief_groups;
    int run_slots; /* fp16 slots that a tensor core may sum before the sum goes on in ordinary fp32 */
};

/* The worst line of one side in each respect, with entries scaled into [-1, 1). */
struct Worst {
    float zeros;     /* how many; infinite for a line that cannot be scaled */
    float smallness; /* the sum of -log2 |entry| over the others */
    float faintness; /* 1 over the mean square */
};

/* Zeroed before the survey. */
struct Findings {
    Worst a, b;
    unsigned blocks_done; /* of the survey */
    unsigned tiles_done;  /* of the product, or nearly */
    Recipe recipe;
};

struct Split {
    Side a, b;
    float *c;
    Findings *findings;
    int k, groups;
    int band;
    bool may_be_brief;
};

/* Each gives its launch, but for the overlap with the one before. */
Launch mm_survey_launch(const Split &split);
Launch mm_pack_launch(const Split &split);
Launch mm_mma_launch(const Split &split);
Launch mm_wgmma_launch(const Split &split, int cluster, int units);

enum { MMA_TILE_COLUMNS = 128 };

DEVICE const char *tile_slots(const Side &side, int tile, int groups) {
    return side.slots + (int64_t)tile * 2 * groups * side.tile_lines * SLOT_BYTES;
}

/* Stores a warp's sums for 16 rows and `count` x 8 columns, which lie in registers as mma leaves them. */
template <int count> DEVICE void store_sums(const Split &split, int row, int column, const float *sums) {
    int lane = threadIdx.x % 32, width = split.b.lines;
    row += lane / 4;
    column += lane % 4 * 2;
    float row_scales[2] = {split.a.scales[row], split.a.scales[row + 8]};
    float *c = split.c + (int64_t)row * width + column;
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
