/* A mapping of harness/mapping.h with its sizes, as `gridmark map` examines it. */
#pragma once

#include <stdio.h>

#include "harness/mapping.h"
#include "platform/launch.h"

BEGIN_C

typedef enum { MAP_STRIDE, MAP_TILE, MAP_BOX, MAP_CHUNK } MappingKind;

typedef struct {
    MappingKind kind;
    Shape size;    /* tasks; columns and rows; points; bytes. Tasks are numbered in it with x fastest. */
    int64_t depth; /* tile: the terms of an entry; chunk: the pattern's length */
    Shape grid, block;
} Mapping;

/* What a thread takes in one launch: `count` tasks, `step` apart. */
typedef struct {
    int64_t first, count, step;
    int64_t end; /* chunk: one past the last byte read */
} Claim;

PORTABLE Claim claim_at(const Mapping *mapping, Place place) {
    Claim claim = {0, 0, 1, 0};
    if (mapping->kind == MAP_STRIDE) {
        Span span = map_stride(place, mapping->size.x);
        claim.first = span.first;
        claim.count = divide_up(max64(span.stop - span.first, 0), span.step);
        claim.step = span.step;
    } else if (mapping->kind == MAP_CHUNK) {
        Chunk chunk = map_chunk(place, mapping->size.x, mapping->depth);
        claim.first = chunk.start;
        claim.count = chunk.owned;
        claim.end = chunk.end;
    } else {
        Shape point;
        claim.count = mapping->kind == MAP_TILE ? map_tile(place, mapping->size.y, mapping->size.x, &point)
                                                : map_box(place, mapping->size, &point);
        claim.first = claim.count ? number_in(point, mapping->size) : 0;
    }
    return claim;
}

/* Under tile and box a thread takes one task a launch, and the launches cover the tasks. */
PORTABLE bool mapping_covers(const Mapping *mapping) {
    return mapping->kind == MAP_TILE || mapping->kind == MAP_BOX;
}

PORTABLE int64_t mapping_threads(const Mapping *mapping) {
    return volume(mapping->grid) * volume(mapping->block);
}

/* The threads of one launch along each axis. */
PORTABLE Shape mapping_reach(const Mapping *mapping) {
    return shape_of(mapping->grid.x * mapping->block.x, mapping->grid.y * mapping->block.y,
                    mapping->grid.z * mapping->block.z);
}

/* Where the tasks start, how far they extend, and how many launches lie along each axis. */
Shape mapping_origin(const Mapping *mapping);
Shape mapping_extent(const Mapping *mapping);
Shape mapping_launches(const Mapping *mapping);

/* Where thread number `thread` stands in the launch at position `launch`. */
Place mapping_place(const Mapping *mapping, int64_t thread, Shape launch);

/* A thread's claim in the first launch; how many tasks it takes in all; and the index-th of them. */
Claim mapping_claim(const Mapping *mapping, int64_t thread);
int64_t mapping_load(const Mapping *mapping, int64_t thread);
int64_t mapping_task(const Mapping *mapping, int64_t thread, int64_t index);

/* `threads` threads take `tasks` tasks each. */
typedef struct {
    int64_t tasks, threads;
} Load;

typedef struct {
    Load loads[8]; /* the heaviest first */
    int count;
} Balance;

/* Takes no longer for a huge mapping than for a small one. */
Balance mapping_balance(const Mapping *mapping);

/* Has every thread of every launch report its claim from `device`, and checks the reports against the
 * host's. Gives each block's multiprocessor, launch after launch, for free(); NULL after an error. */
int *mapping_probe(const Mapping *mapping, const Device *device, Error *error);

/* `units` is the probe's result, or NULL. */
void mapping_print(const Mapping *mapping, const int *units, bool trace);
void mapping_print_json(const Mapping *mapping, const int *units, bool trace);

/* The trace of tile: the product of two matrices whose entries count up from 0, row by row. */
typedef struct {
    int64_t a, b; /* indices into A and B, and so their values */
} Term;

Term trace_term(const Mapping *mapping, int64_t entry, int64_t step);

/* The sum of an entry's first `steps` terms. */
int64_t trace_sum(const Mapping *mapping, int64_t entry, int64_t steps);

END_C
