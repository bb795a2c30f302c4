/* A user's pattern while it is being read. */
#pragma once

#include "harness/lines.h"
#include "harness/text.h"
#include "problem.h"

/* No position or count in a file may pass this, so that no sum or product of them overflows. */
#define FARTHEST_CELL (INT64_C(1) << 40)

typedef struct {
    Lines lines;
    int64_t memory_bytes; /* that the device has free */
    int64_t torus[2];     /* from --size or the rule; 0 if there is none */
    int64_t size[2];      /* declared, or reached so far */

    /* The live cells, packed, in room that grows as it is needed */
    uint64_t *words;
    int64_t room[2]; /* columns, a multiple of 64, and rows */
} Pattern;

/* Makes the pattern at least so large. False after an error: no torus that holds it would fit in memory. */
bool pattern_reach(Pattern *pattern, int64_t width, int64_t height);

/* Sets `count` cells of a row from `column` on, and reaches them. */
bool pattern_paint(Pattern *pattern, int64_t row, int64_t column, int64_t count);

/* Refuses a pattern that is larger than its torus. */
bool pattern_fits(const Pattern *pattern);

/* The pattern at the centre of its torus: a packed grid for free(), whose size goes to `size`. */
uint64_t *pattern_on_torus(const Pattern *pattern, int64_t size[2]);

/* A character for a message: 'q', or byte 0x80. */
Short character_text(char character);

/* Accepts a spelling of Conway's rule, and takes the torus from its suffix unless there is one already. */
bool read_rule(Pattern *pattern, const char *rule);

/* These start at the current line, the first that is neither blank nor a comment. */
bool read_rle(Pattern *pattern);
bool read_cells(Pattern *pattern);

static inline const char *skip_blanks(const char *text) {
    while (*text == ' ' || *text == '\t')
        text++;
    return text;
}
