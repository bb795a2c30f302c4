/* The census by which a grid is judged, and the two sources of its right value. */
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

/* A copy of the window, as a torus of its own, at the start of `room` times the memory that it needs. Its
 * words are for device_free(). */
Grid life_cut_out(Run *run, const Grid *from, Window window, int room);

/* A class's census, or NULL for class U. */
const Census *life_reference(char class_name);

/* What life_window_census() must find in the output, and about how many words it takes to compute that. */
Census life_plain_census(Run *run, Window window);
double life_plain_words(const Job *job, Window window);
