/* What the CPU's driver and its vector kernels share. */
#pragma once

#include "problem.h"

enum { CACHE_LINE = 64 };

/* The tile of C that stays in registers takes three quarters of them. */
#define TILE_HEIGHT(vector_bytes) ((vector_bytes) == 64 ? 8 : 6)
#define TILE_VECTORS(vector_bytes) ((vector_bytes) == 64 ? 3 : 2)

/* Dot products are summed for so many rows and columns of C at once. */
enum { DOT_ROWS = 4, DOT_COLUMNS = 3 };

/* A thread packs `rows` x `depth` of A at a time, and against it `depth` x `columns` of B. */
typedef struct {
    int64_t rows, columns, depth;
} Blocking;

PORTABLE Part step_of(Part whole, int64_t done, int64_t step) {
    return (Part){whole.offset + done, min64(step, whole.extent - done)};
}

typedef struct {
    Product product;
    Block block;
    Part terms;
    Blocking blocking;
    char *packed_a, *packed_b;
} Share;

/* Each sets the share's block of C to the sum over its terms. */
ISA_DECLARE(void, mm_multiply_tiles, (const Share *share));
ISA_DECLARE(void, mm_multiply_dots, (const Share *share));
ISA_DECLARE(void, mm_multiply_rows, (const Share *share));
