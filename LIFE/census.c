/* The population and checksum by which grids, and windows of them, are compared. */
#include "verify.h"

typedef struct {
    Census census;
    uint64_t some_cell; /* its index plus 1 */
} Findings;

typedef struct {
    Grid grid;
    Findings *findings;
} Count;

SPAN_KERNEL(life_count, Count) {
    const Grid *grid = &args->grid;
    int64_t across = words_across(grid->width);
    Census census = {0, 0, 0};
    int64_t cell = -1;
    FOR_STRETCHES(word, span, across, 1) {
        int64_t first = (grid->rows.offset + word.row) * grid->width + 64 * word.column;
        uint64_t live = grid->words[word.task] & cell_bits(grid->width, word.column);
        census.strays += live != grid->words[word.task];
        for (; live; live &= live - 1) {
            cell = first + lowest_bit(live);
            census.population++;
            census.checksum += checksum_term((uint64_t)cell);
        }
    }
    Findings *findings = args->findings;
    if (census.strays)
        merge_count(&findings->census.strays, census.strays);
    if (census.population) {
        merge_count(&findings->census.population, census.population);
        merge_count(&findings->census.checksum, census.checksum);
        *(volatile uint64_t *)&findings->some_cell = (uint64_t)cell + 1; /* any worker's will do */
    }
}

/* A grid without words stands for the generator's, of which every rank knows every row. */
PORTABLE uint64_t word_at(const Grid *grid, int64_t row, int64_t word) {
    if (!grid->words)
        return generated_word(grid->width, row, word);
    row -= grid->rows.offset;
    return row >= 0 && row < grid->rows.extent ? grid->words[row * words_across(grid->width) + word] : 0;
}

typedef struct {
    Grid from;
    Window window;
    uint64_t *to;
} Cut;

SPAN_KERNEL(life_cut, Cut) {
    const Grid *from = &args->from;
    int64_t across = words_across(args->window.width);
    FOR_SPAN(task, span) {
        int64_t row = wrapped(args->window.row + task / across, from->height), word = task % across;
        uint64_t cells = 0;
        for (int64_t bit = 0; bit < 64;) {
            int64_t column = wrapped(args->window.column + 64 * word + bit, from->width);
            cells |= word_at(from, row, column / 64) >> (column % 64) << bit;
            bit += min64(64 - column % 64, from->width - column);
        }
        args->to[task] = cells & cell_bits(args->window.width, word);
    }
}

#if HOST_PASS

Census life_census(Run *run, const Grid *grid, int64_t *some_cell) {
    Findings findings = {0};
    Count count = {*grid, run_totals(run, sizeof findings)};
    run_span(run, &life_count, &count, words_in(grid));
    run_collect(run, &findings, count.findings, sizeof findings);
    if (some_cell)
        *some_cell = (int64_t)findings.some_cell - 1;
    return findings.census;
}

Grid life_cut_out(Run *run, const Grid *from, Window window, int room) {
    Grid piece = {NULL, window.width, window.height, {0, window.height}};
    piece.words = device_allocate(run->device, room * words_in(&piece) * 8, run->error);
    run_span(run, &life_cut, &(Cut){*from, window, piece.words}, words_in(&piece));
    return piece;
}

Census life_window_census(Run *run, const Grid *grid, Window window) {
    Grid piece = life_cut_out(run, grid, window, 1);
    Census census = life_census(run, &piece, NULL);
    device_free(run->device, piece.words);
    return census;
}

#endif
