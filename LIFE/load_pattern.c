#include "load.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MARGIN = 256 };       /* on each side of a pattern that has no torus of its own */
enum { GRIDS_IN_A_RUN = 4 }; /* input, output and two boards */

static int64_t torus_side(const Pattern *pattern, int axis) {
    return pattern->torus[axis] ? pattern->torus[axis] : pattern->size[axis] + 2 * MARGIN;
}

static bool overflows_torus(const Pattern *pattern) {
    return pattern->size[0] > torus_side(pattern, 0) || pattern->size[1] > torus_side(pattern, 1);
}

bool pattern_fits(const Pattern *pattern) {
    return !overflows_torus(pattern) ||
           fail(pattern->lines.error, EXIT_USAGE,
                "%s: the pattern is %ld x %ld, larger than the %ld x %ld grid; give a larger --size",
                pattern->lines.path, pattern->size[0], pattern->size[1], pattern->torus[0],
                pattern->torus[1]);
}

bool pattern_reach(Pattern *pattern, int64_t width, int64_t height) {
    if (width > FARTHEST_CELL || height > FARTHEST_CELL)
        return lines_refuse(&pattern->lines, "the pattern is too large: a side is 2^40 cells at most");
    pattern->size[0] = max64(pattern->size[0], width);
    pattern->size[1] = max64(pattern->size[1], height);
    int64_t columns = torus_side(pattern, 0), rows = torus_side(pattern, 1);
    double bytes = GRIDS_IN_A_RUN * 8 * (double)words_across(columns) * (double)rows;
    return bytes <= (double)pattern->memory_bytes ||
           fail(pattern->lines.error, EXIT_CANNOT_RUN,
                "%s:%ld: a torus of %ld x %ld is too large: it needs %.0f bytes, and %ld are free",
                pattern->lines.path, pattern->lines.number, columns, rows, bytes, pattern->memory_bytes);
}

/* Room doubles, up to a torus that is known, so that the copying stays in proportion to the pattern. */
static bool make_room(Pattern *pattern) {
    int64_t room[2];
    for (int axis = 0; axis < 2; axis++) {
        int64_t old = pattern->room[axis];
        int64_t doubled = pattern->torus[axis] ? min64(2 * old, pattern->torus[axis]) : 2 * old;
        room[axis] = pattern->size[axis] <= old ? old : max64(pattern->size[axis], doubled);
    }
    int64_t across = words_across(room[0]), old_across = pattern->room[0] / 64;
    uint64_t *words = host_allocate(across * room[1] * 8, "the pattern", pattern->lines.error);
    if (!words)
        return false;
    for (int64_t row = 0; row < pattern->room[1]; row++)
        memcpy(words + row * across, pattern->words + row * old_across, (size_t)old_across * 8);
    free(pattern->words);
    pattern->words = words;
    pattern->room[0] = 64 * across;
    pattern->room[1] = room[1];
    return true;
}

bool pattern_paint(Pattern *pattern, int64_t row, int64_t column, int64_t count) {
    int64_t stop = column + count;
    if ((stop > pattern->size[0] || row >= pattern->size[1]) && !pattern_reach(pattern, stop, row + 1))
        return false;
    if (stop > pattern->room[0] || row >= pattern->room[1]) {
        /* Such a pattern is only measured, for the message that refuses it. */
        if (overflows_torus(pattern))
            return true;
        if (!make_room(pattern))
            return false;
    }
    uint64_t *word = pattern->words + row * (pattern->room[0] >> 6) + (column >> 6);
    uint64_t cells = ~UINT64_C(0) << (column & 63);
    for (int64_t left = stop - (column & ~63); left > 0; left -= 64, cells = ~UINT64_C(0))
        *word++ |= cells & cell_bits(left, 0);
    return true;
}

uint64_t *pattern_on_torus(const Pattern *pattern, int64_t size[2]) {
    size[0] = torus_side(pattern, 0);
    size[1] = torus_side(pattern, 1);
    int64_t across = words_across(size[0]), room_across = pattern->room[0] / 64;
    uint64_t *grid = host_allocate(across * size[1] * 8, "the grid", pattern->lines.error);
    int64_t left = (size[0] - pattern->size[0]) / 2, top = (size[1] - pattern->size[1]) / 2;
    for (int64_t row = 0; grid && row < min64(pattern->room[1], pattern->size[1]); row++)
        for (int64_t word = 0; word < room_across; word++) {
            uint64_t cells = pattern->words[row * room_across + word];
            uint64_t low = cells << left % 64, high = cells >> 1 >> (63 - left % 64);
            int64_t place = (top + row) * across + left / 64 + word;
            if (low)
                grid[place] |= low;
            if (high)
                grid[place + 1] |= high;
        }
    return grid;
}

Short character_text(char character) {
    Short text;
    unsigned char byte = (unsigned char)character;
    snprintf(text.text, sizeof text.text, isprint(byte) ? "'%c'" : "byte 0x%02x", byte);
    return text;
}
