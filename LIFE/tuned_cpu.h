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

ISA_DECLARE(void, life_advance_patch, (const Patch *patch));
