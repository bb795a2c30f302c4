/* The first generation. */
#include "problem.h"

SPAN_KERNEL(life_soup, Grid) {
    int64_t across = words_across(args->width);
    FOR_SPAN(task, span) {
        args->words[task] = generated_word(args->width, args->rows.offset + task / across, task % across);
    }
}

#if HOST_PASS

void life_generate(Run *run) {
    Grid grid = life_grid(run, LIFE_INPUT);
    run_span(run, &life_soup, &grid, words_in(&grid));
}

#endif
