/* The first generation. */
#include "problem.h"

SPAN_KERNEL(life_soup, Grid) {
    int64_t across = words_across(args->width);
    FOR_STRETCHES(word, span, across, 1) {
        args->words[word.task] = generated_word(args->width, args->rows.offset + word.row, word.column);
    }
}

#if HOST_PASS

void life_generate(Run *run) {
    Grid grid = life_grid(run, LIFE_INPUT);
    if (run->job->input)
        device_write(run->device, grid.words, run->job->input, 8 * words_in(&grid), run->error);
    else
        run_span(run, &life_soup, &grid, words_in(&grid));
}

#endif
