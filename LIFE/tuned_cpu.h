/* The unit of work of the tuned CPU variant. */
#pragma once

#include "course.h"

enum { DEEPEST_CPU_PASS = 128 };

/* A rectangle of a woven board, to be taken through one pass in a thread's own memory. */
typedef struct {
    const Course *course;
    const Seam *seams; /* of the 2 x generations words that follow a line */
    const uint32_t *from;
    uint32_t *to;
    int64_t generations;
    Part lines, words;

    uint32_t *workspace; /* holds the rectangle and its halo */
    int64_t pitch;       /* words from one line of the workspace to the next */
    int64_t wave;        /* an even number of lines that fit the first-level cache */
} Patch;

/* The whole pass, with a halo of lines that the patch computes for itself. */
ISA_DECLARE(void, life_advance_patch, (const Patch *patch));

/* A round of a pass for patches of whole lines that make up a ring and have no halo. A patch opens the round
 * with all that it can compute alone, and notes its first two lines of each generation in `edges`. It closes
 * the round with the next patch's edges. It needs more than two lines for each generation of the round. */
ISA_DECLARE(void, life_open_round, (const Patch *patch, Part round, uint32_t *edges));
ISA_DECLARE(void, life_close_round, (const Patch *patch, Part round, const uint32_t *edges));
