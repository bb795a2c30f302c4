/* fp32 products on tensor cores: what the plan and the kernels share.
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

BEGIN_C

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
#define LOW_UNIT 0x1p-4f
#define ENTRY_UNIT 0x1p8f

typedef struct {
    const float *entries;
    char *slots;
    float *scales; /* of each line: the power of two that restores it; padded to whole tiles */
    int lines;
    int tile_lines;
} Side;

typedef struct {
    int holds; /* if not, the fp32 pipe computes the product */
    int brief_groups;
    int run_slots; /* fp16 slots that a tensor core may sum before the sum goes on in ordinary fp32 */
} Recipe;

/* The worst line of one side in each respect, with entries scaled into [-1, 1). */
typedef struct {
    float zeros;     /* how many; infinite for a line that cannot be scaled */
    float smallness; /* the sum of -log2 |entry| over the others */
    float faintness; /* 1 over the mean square */
} Worst;

/* A block of the survey takes so many lines. If that makes few blocks, they also divide K, and leave a tally
 * for each line and slice. */
enum { SURVEY_LINES = 32, FEW_SURVEY_BLOCKS = 128, TALLY_BYTES = 24 };

/* Zeroed before the survey. */
typedef struct {
    Worst a, b;
    unsigned blocks_done; /* of the survey */
    unsigned tiles_done;  /* of the product, or nearly */
    Recipe recipe;
    unsigned slices_done[FEW_SURVEY_BLOCKS];
} Findings;

typedef struct {
    Side a, b;
    float *c;
    Findings *findings;
    void *tallies;
    int k, groups;
    int slices; /* of the product, whose matrices follow each other from `c` on */
    int band;
    bool may_be_brief;
} Split;

/* Each gives its launch, but for the overlap with the one before. */
Launch mm_survey_launch(Split split, int units);
Launch mm_pack_launch(Split split);
Launch mm_mma_launch(Split split);
Launch mm_wgmma_launch(Split split, int cluster, int units);

enum { MMA_TILE_COLUMNS = 128, SLICED_TILE_COLUMNS = 128 };

END_C
