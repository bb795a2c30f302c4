/* What the CPU's driver and its vector kernels share. */
#pragma once

#include "problem.h"

enum { CACHE_LINE = 64 };

/* The tile of C that stays in registers takes three quarters of them. */
#define TILE_HEIGHT(vector_bytes) ((vector_bytes) == 64 ? 8 : 6)
#define TILE_VECTORS(vector_bytes) ((vector_bytes) == 64 ? 3 : 2)

/* A thread packs `rows` x `depth` of A at a time, and against it `depth` x `columns` of B. */
typedef struct {
    int64_t rows, columns, depth;
} Blocking;

typedef struct {
    Product product;
    Block block;
    Blocking blocking;
    char *packed_a, *packed_b;
} Share;

ISA_DECLARE(void, mm_multiply_share, (const Share *share));
