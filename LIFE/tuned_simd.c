/* A patch runs in place: the next generation of cell (line + 1, word + 1) replaces cell (line, word). Waves
 * of lines enter from the board, and each goes through every generation, two lines behind the generation
 * before, while it is still in the first-level cache. */
#include <string.h>

#include "tuned_cpu.h"

typedef uint32_t Word VECTOR;

#if VECTOR_BYTES == 64
#include "circuit.h"
#else
#include "simd_circuit.h"
#endif

enum { LANES = VECTOR_BYTES / 4 };

typedef Word UnalignedWord __attribute__((aligned(4), may_alias));

static inline Word load(const uint32_t *words) {
    Word word = *(const UnalignedWord *)words;
#if VECTOR_BYTES > 16
    __asm__("" : "+v"(word)); /* or each gate would load it again, across two cache lines */
#endif
    return word;
}

static inline Triple load_triple(const uint32_t *words, Word *middle) {
    *middle = load(words + 1);
    return triple_of(load(words), *middle, load(words + 2));
}

/* One generation of a column of vectors, for an even number of lines. */
static inline void advance_column(uint32_t *words, int64_t lines, int64_t pitch) {
    Word upper_cell, lower_cell, next_cell;
    Triple above = load_triple(words, &upper_cell), upper = load_triple(words + pitch, &upper_cell);
#pragma GCC unroll 2
    for (const uint32_t *end = words + lines * pitch; words != end; words += 2 * pitch) {
        Triple lower = load_triple(words + 2 * pitch, &lower_cell);
        Shared shared = share(upper, lower);
        *(UnalignedWord *)words = next_state(upper_cell, shared, above);
        Triple below = load_triple(words + 3 * pitch, &next_cell);
        *(UnalignedWord *)(words + pitch) = next_state(lower_cell, shared, below);
        above = lower;
        upper = below;
        upper_cell = next_cell;
    }
}

/* The `count` words that follow a line. */
static inline void extend(uint32_t *to, const uint32_t *line, const Seam *seams, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        to[i] = line[i] >> 1 | line[seams[i].position] >> seams[i].bit << 31;
}

/* A patch of whole lines closes its rings after every generation. Any other starts with a halo of words. */
static bool has_whole_lines(const Patch *patch) {
    return patch->words.extent == patch->course->words;
}

/* Lines go in pairs, so an odd patch takes in the line above it too. */
static int64_t spare_lines(const Patch *patch) {
    return patch->lines.extent % 2;
}

static uint32_t *line_of(const Patch *patch, int64_t line) {
    return patch->workspace + line * patch->pitch;
}

static void enter(const Patch *patch, int64_t first, int64_t stop) {
    const Course *course = patch->course;
    int64_t wanted = patch->words.extent + 2 * (has_whole_lines(patch) ? 1 : patch->generations);
    int64_t present = min64(wanted, course->words - patch->words.offset);
    int64_t source =
        wrapped(patch->lines.offset - spare_lines(patch) - patch->generations + first, course->lines);
    for (int64_t line = first; line < stop; line++) {
        const uint32_t *from = patch->from + source * course->words;
        uint32_t *to = line_of(patch, line);
        memcpy(to, from + patch->words.offset, 4 * (size_t)present);
        extend(to + present, from, patch->seams, wanted - present);
        source = source + 1 < course->lines ? source + 1 : 0;
    }
}

static void advance(const Patch *patch, int64_t first, int64_t stop, int64_t generations_to_come) {
    int64_t words = patch->words.extent + (has_whole_lines(patch) ? 0 : 2 * generations_to_come);
    int64_t pitch = patch->pitch;
    uint32_t *top = line_of(patch, first), *end = line_of(patch, stop);
    for (int64_t word = 0; word < words; word += LANES)
        advance_column(top + word, stop - first, pitch);
    if (has_whole_lines(patch)) {
        const Seam seams[2] = {patch->seams[0], patch->seams[1]};
        for (uint32_t *line = top; line < end; line += pitch)
            extend(line + words, line, seams, 2);
    }
}

static void leave(const Patch *patch, int64_t first, int64_t stop) {
    int64_t spare = spare_lines(patch);
    for (int64_t line = max64(first, spare); line < stop; line++)
        memcpy(patch->to + (patch->lines.offset - spare + line) * patch->course->words + patch->words.offset,
               line_of(patch, line), 4 * (size_t)patch->words.extent);
}

/* Takes `lines` lines through the round, and loses the last two in each generation. */
static void run_waves(const Patch *patch, int64_t lines, Part round, uint32_t *edges) {
    for (int64_t wave = 0; wave < lines; wave += patch->wave) {
        int64_t first = wave, stop = min64(wave + patch->wave, lines);
        if (round.offset == 0)
            enter(patch, first, stop);
        for (int64_t done = 0; done < round.extent && (stop -= 2) > 0; done++) {
            first = max64(first - 2, 0);
            if (edges && first == 0)
                memcpy(edges + 2 * done * patch->pitch, line_of(patch, spare_lines(patch)),
                       8 * (size_t)patch->pitch);
            advance(patch, first, stop, round.extent - 1 - done);
        }
        if (round.offset + round.extent == patch->generations)
            leave(patch, first, stop);
    }
}

void ISA_NAME(life_advance_patch)(const Patch *patch) {
    run_waves(patch, round_up(patch->lines.extent, 2) + 2 * patch->generations, (Part){0, patch->generations},
              NULL);
}

void ISA_NAME(life_open_round)(const Patch *patch, Part round, uint32_t *edges) {
    run_waves(patch, round_up(patch->lines.extent, 2), round, edges);
}

void ISA_NAME(life_close_round)(const Patch *patch, Part round, const uint32_t *edges) {
    int64_t lines = round_up(patch->lines.extent, 2), pitch = patch->pitch;
    /* The lines still to do are a triangle, taken in slanted waves from its tip on. */
    for (int64_t wave = lines; wave < lines + 2 * round.extent; wave += patch->wave)
        for (int64_t done = 0; done < round.extent; done++) {
            int64_t first = wave - 2 * (done + 1), stop = min64(first + patch->wave, lines);
            if (first >= lines)
                continue;
            if (stop == lines)
                memcpy(line_of(patch, lines), edges + 2 * done * pitch, 8 * (size_t)pitch);
            advance(patch, first, stop, 0);
        }
    if (round.offset + round.extent == patch->generations)
        leave(patch, lines - 2 * round.extent, lines);
}
