/* A check of whichever of LIFE's circuits has been included. */
#pragma once

#include "unit.h"

/* Bit 3 r + c of `cells` is row r, column c. */
static Word cell_of(unsigned cells, int row, int column) {
    return cells >> (3 * row + column) & 1 ? ~0U : 0;
}

static Triple row_of(unsigned cells, int row) {
    return triple_of(cell_of(cells, row, 0), cell_of(cells, row, 1), cell_of(cells, row, 2));
}

/* The cell's own row is the first of the shared two for one cell of a pair, and the second for the other. */
static void expect_conways_rule(void) {
    for (unsigned cells = 0; cells < 512; cells++) {
        Word cell = cell_of(cells, 1, 1);
        int neighbours = __builtin_popcount(cells & ~16U);
        Word expected = neighbours == 3 || (neighbours == 2 && cell) ? ~0U : 0;
        Word as_first = next_state(cell, share(row_of(cells, 1), row_of(cells, 2)), row_of(cells, 0));
        Word as_second = next_state(cell, share(row_of(cells, 0), row_of(cells, 1)), row_of(cells, 2));
        EXPECT(as_first == expected && as_second == expected, "neighbourhood %03o gives %x and %x", cells,
               as_first, as_second);
    }
}
