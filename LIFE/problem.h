/* LIFE: Conway's Game of Life on a torus of size[0] columns and size[1] rows. */
#pragma once

#include <string.h>

#include "harness/generator.h"
#include "harness/seam.h"

BEGIN_C

/* Both buffers hold this rank's rows, packed: column c is bit c mod 64 of word c / 64 of its row, and the
 * unused bits of a row's last word are zero. */
enum { LIFE_INPUT, LIFE_OUTPUT };

enum { LEAST_SIDE = 3 };

/* Of circuit.h and of simd_circuit.h. */
#define GATES_PER_CELL 7.5
#define TWO_INPUT_GATES_PER_CELL 17

/* Some rows of a packed torus. */
typedef struct {
    uint64_t *words; /* of the first row held */
    int64_t width, height;
    Part rows;
} Grid;

PORTABLE int64_t words_across(int64_t width) {
    return divide_up(width, 64);
}

PORTABLE int64_t words_in(const Grid *grid) {
    return grid->rows.extent * words_across(grid->width);
}

/* The bits of word `word` of a row that stand for cells. */
PORTABLE uint64_t cell_bits(int64_t width, int64_t word) {
    int64_t cells = width - 64 * word;
    return cells < 64 ? (UINT64_C(1) << cells) - 1 : ~UINT64_C(0);
}

PORTABLE uint64_t generated_word(int64_t width, int64_t row, int64_t word) {
    return draw(INPUT_SEED, 0, (uint64_t)(row * words_across(width) + word)) & cell_bits(width, word);
}

/* `position` on a ring of `length`, for any position. */
PORTABLE int64_t wrapped(int64_t position, int64_t length) {
    int64_t rest = position % length;
    return rest < 0 ? rest + length : rest;
}

PORTABLE int lowest_bit(uint64_t bits) {
#ifdef __CUDA_ARCH__
    return __ffsll((long long)bits) - 1;
#else
    return __builtin_ctzll(bits);
#endif
}

/* Each rank holds a slab of whole rows. */
static inline Part life_rows(const Job *job) {
    return part_of(job->size[1], job->ranks, job->rank);
}

static inline Grid life_grid(const Run *run, int buffer) {
    Grid grid = {(uint64_t *)run->buffers[buffer], run->job->size[0], run->job->size[1], life_rows(run->job)};
    return grid;
}

static inline bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

bool life_load(Job *job, const Sources *sources, Error *error);
bool life_can_save(const char *path, Error *error);
void life_save(Run *run, const char *path, FILE *file);
void life_generate(Run *run);
void life_verify(Run *run, Verdict *verdict);

extern const Variant life_baseline_cpu, life_baseline_cuda, life_tuned_cpu, life_tuned_cuda;

END_C
