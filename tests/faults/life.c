#include "../../LIFE/problem.h"
#include "faults.h"

static uint64_t *output_word(Run *run, int64_t row, int64_t word) {
    Grid grid = life_grid(run, LIFE_OUTPUT);
    return grid.words + row * words_across(grid.width) + word;
}

static void flip(Run *run, uint64_t *word, uint64_t bits) {
    uint64_t cells = 0;
    device_read(run->device, &cells, word, sizeof cells, run->error);
    cells ^= bits;
    device_write(run->device, word, &cells, sizeof cells, run->error);
}

static void flip_one_cell(Run *run) {
    flip(run, output_word(run, life_rows(run->job).extent / 2, 0), 2);
}

/* An unused bit, unless the width is a multiple of 64. */
static void flip_last_bit(Run *run) {
    flip(run, output_word(run, life_rows(run->job).extent, 0) - 1, UINT64_C(1) << 63);
}

static void flip_last_cell(Run *run) {
    flip(run, output_word(run, life_rows(run->job).extent, 0) - 1,
         UINT64_C(1) << (run->job->size[0] - 1) % 64);
}

/* The population stays right. */
static void swap_rows(Run *run) {
    for (int64_t word = 0; word < words_across(run->job->size[0]); word++) {
        uint64_t first = 0, second = 0;
        device_read(run->device, &first, output_word(run, 0, word), sizeof first, run->error);
        device_read(run->device, &second, output_word(run, 1, word), sizeof second, run->error);
        flip(run, output_word(run, 0, word), first ^ second);
        flip(run, output_word(run, 1, word), first ^ second);
    }
}

static void copy_input(Run *run) {
    device_copy(run->device, run->buffers[LIFE_OUTPUT], run->buffers[LIFE_INPUT],
                run->plan->buffers[LIFE_OUTPUT].bytes, run->error);
}

const Fault life_faults[] = {
    {"one-cell", flip_one_cell}, {"last-cell", flip_last_cell},  {"last-bit", flip_last_bit},
    {"swapped-rows", swap_rows}, {"no-generations", copy_input}, {0},
};
