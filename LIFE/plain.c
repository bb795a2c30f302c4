/* The plain computation that checks class U. It shares neither layout nor circuit with the variants. */
#include "verify.h"

/* For each of 64 cells, whether it has at least 1, 2, 3 and 4 live neighbours. */
typedef struct {
    uint64_t one, two, three, four;
} AtLeast;

PORTABLE void count_in(AtLeast *count, uint64_t neighbours) {
    count->four |= count->three & neighbours;
    count->three |= count->two & neighbours;
    count->two |= count->one & neighbours;
    count->one |= neighbours;
}

/* A row of the torus. Bit `last_bit` of word `last` is the left neighbour of its first cell. */
typedef struct {
    const uint64_t *words;
    int64_t last;
    int last_bit;
} Row;

/* An `inner` word is known to be neither the first nor the last. */
PORTABLE void count_sides(AtLeast *count, Row row, int64_t word, bool inner) {
    const uint64_t *words = row.words;
    count_in(count,
             words[word] << 1 | (inner || word ? words[word - 1] >> 63 : words[row.last] >> row.last_bit));
    count_in(count, words[word] >> 1 |
                        (inner || word < row.last ? words[word + 1] << 63 : (words[0] & 1) << row.last_bit));
}

PORTABLE uint64_t next_word(Row above, Row level, Row below, int64_t word, bool inner) {
    AtLeast count = {above.words[word] | below.words[word], above.words[word] & below.words[word], 0, 0};
    count_sides(&count, above, word, inner);
    count_sides(&count, level, word, inner);
    count_sides(&count, below, word, inner);
    return (count.three | (count.two & level.words[word])) & ~count.four;
}

PORTABLE Row row_of(const Grid *grid, int64_t row) {
    int64_t across = words_across(grid->width);
    int64_t on_torus = row < 0 ? grid->height - 1 : row < grid->height ? row : 0;
    Row found = {grid->words + on_torus * across, across - 1, (int)((grid->width - 1) % 64)};
    return found;
}

typedef struct {
    Grid now;
    uint64_t *next;
    Part rows, words; /* that are computed */
} Step;

SPAN_KERNEL(life_plain_step, Step) {
    const Grid *now = &args->now;
    FOR_STRETCHES(stretch, span, args->words.extent, INT64_MAX) {
        int64_t row = args->rows.offset + stretch.row, first = args->words.offset + stretch.column,
                stop = first + stretch.count;
        Row above = row_of(now, row - 1), level = row_of(now, row), below = row_of(now, row + 1);
        uint64_t *next = args->next + (level.words - now->words);
        int64_t inner_first = max64(first, 1), inner_stop = min64(stop, level.last);
        VECTORISED
        for (int64_t word = inner_first; word < inner_stop; word++)
            next[word] = next_word(above, level, below, word, true);
        if (first == 0 && level.last > 0)
            next[0] = next_word(above, level, below, 0, false);
        if (stop > level.last)
            next[level.last] =
                next_word(above, level, below, level.last, false) & cell_bits(now->width, level.last);
    }
}

#if HOST_PASS

/* Of a ring of `length`, the places within `reach` of `part`, or all if those would wrap. */
static Part within_reach(Part part, int64_t reach, int64_t length) {
    bool wraps = part.offset < reach || part.offset + part.extent + reach > length;
    return wraps ? (Part){0, length} : (Part){part.offset - reach, part.extent + 2 * reach};
}

/* The window with all the cells that can reach it within the job's generations. The window is at its centre.
 */
static Window light_cone(const Job *job, Window window) {
    int64_t width = min64(window.width + 2 * job->steps, job->size[0]),
            height = min64(window.height + 2 * job->steps, job->size[1]);
    return (Window){window.column - (width - window.width) / 2, window.row - (height - window.height) / 2,
                    width, height};
}

/* Narrows a step to the cells of the cone that can reach the window in `left` more generations. */
static Step narrowed(Step step, Window cone, Window window, int64_t left) {
    Part columns = within_reach((Part){window.column - cone.column, window.width}, left, cone.width);
    step.rows = within_reach((Part){window.row - cone.row, window.height}, left, cone.height);
    step.words = (Part){columns.offset / 64, words_across(columns.offset % 64 + columns.extent)};
    return step;
}

double life_plain_words(const Job *job, Window window) {
    enum { SAMPLES = 16 };
    double words = 0;
    for (int i = 0; i < SAMPLES; i++) {
        Step step =
            narrowed((Step){0}, light_cone(job, window), window, job->steps * (2 * i + 1) / (2 * SAMPLES));
        words += (double)(step.rows.extent * step.words.extent);
    }
    return words / SAMPLES * (double)job->steps;
}

/* The cone runs as a torus. Where it spans the grid it wraps as the grid does; where it does not, the error
 * from its false seam has no time to reach the window. */
Census life_plain_census(Run *run, Window window) {
    Grid input = life_grid(run, LIFE_INPUT);
    if (!run->job->input)
        input.words = NULL;
    Window cone = light_cone(run->job, window);
    Step step = {life_cut_out(run, &input, cone, 2)};
    uint64_t *memory = step.now.words;
    if (!memory)
        return (Census){0};
    step.next = memory + words_in(&step.now);
    device_fill(run->device, step.next, 0, 8 * words_in(&step.now), run->error);
    for (int64_t left = run->job->steps - 1; left >= 0 && !failed(run->error); left--) {
        step = narrowed(step, cone, window, left);
        run_span(run, &life_plain_step, &step, step.rows.extent * step.words.extent);
        uint64_t *old = step.now.words;
        step.now.words = step.next;
        step.next = old;
    }
    window.column -= cone.column;
    window.row -= cone.row;
    bool whole = window.width == cone.width && window.height == cone.height;
    Census census = whole ? life_census(run, &step.now, NULL) : life_window_census(run, &step.now, window);
    device_free(run->device, memory);
    return census;
}

#endif
