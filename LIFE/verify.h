/* The plain computation that checks class U, and the census by which grids are compared. It shares neither
 * layout nor circuit with the variants. */
#pragma once

#include "problem.h"

/* Every field adds up over the parts of a grid. */
typedef struct {
    uint64_t population, checksum;
    uint64_t strays; /* words with an unused bit set */
} Census;

enum { CENSUS_FIELDS = sizeof(Census) / sizeof(uint64_t) };

/* A rectangle of a torus, which may lie across the seams. */
typedef struct {
    int64_t column, row, width, height;
} Window;

/* Of the rows held. `some_cell` may be NULL; it gets the index of a live cell, or -1. */
Census life_census(Run *run, const Grid *grid, int64_t *some_cell);

/* Of the rows held that lie in the window, with cells numbered within the window. */
Census life_window_census(Run *run, const Grid *grid, Window window);

/* The window with all the cells that can reach it within the job's generations. */
Window life_light_cone(const Job *job, Window window);

/* What life_window_census() must find in the output. */
Census life_plain_census(Run *run, Window window);
