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
    FOR_SPAN(task, span) {
        int64_t word = task % across, first = (grid->rows.offset + task / across) * grid->width + 64 * word;
        uint64_t live = grid->words[task] & cell_bits(grid->width, word);
        census.strays += live != grid->words[task];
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

PORTABLE void count_sides(AtLeast *count, const uint64_t *row, int64_t word, int64_t last, int last_bit) {
    count_in(count, row[word] << 1 | (word ? row[word - 1] >> 63 : row[last] >> last_bit));
    count_in(count, row[word] >> 1 | (word < last ? row[word + 1] << 63 : (row[0] & 1) << last_bit));
}

typedef struct {
    Grid now;
    uint64_t *next;
} Step;

SPAN_KERNEL(life_plain_step, Step) {
    int64_t width = args->now.width, height = args->now.height, across = words_across(width);
    int64_t row = span.first / across, word = span.first % across;
    int64_t row_step = span.step / across, word_step = span.step % across;
    int last_bit = (int)((width - 1) % 64);
    FOR_SPAN(task, span) {
        const uint64_t *above = args->now.words + (row ? row - 1 : height - 1) * across;
        const uint64_t *level = args->now.words + row * across;
        const uint64_t *below = args->now.words + (row + 1 < height ? row + 1 : 0) * across;
        AtLeast count = {above[word] | below[word], above[word] & below[word], 0, 0};
        count_sides(&count, above, word, across - 1, last_bit);
        count_sides(&count, level, word, across - 1, last_bit);
        count_sides(&count, below, word, across - 1, last_bit);
        args->next[task] = (count.three | (count.two & level[word])) & ~count.four & cell_bits(width, word);
        row += row_step;
        word += word_step;
        if (word >= across) {
            word -= across;
            row++;
        }
    }
}

#if HOST_PASS

Census life_census(Run *run, const Grid *grid, int64_t *some_cell) {
    Findings findings = {0};
    Count count = {*grid, device_allocate(run->device, sizeof findings, run->error)};
    if (count.findings && device_fill(run->device, count.findings, 0, sizeof findings, run->error)) {
        run_span(run, &life_count, &count, words_in(grid));
        device_read(run->device, &findings, count.findings, sizeof findings, run->error);
    }
    device_free(run->device, count.findings);
    if (some_cell)
        *some_cell = (int64_t)findings.some_cell - 1;
    return findings.census;
}

/* A copy of the window, as a torus of its own, at the start of `room` times the memory it needs. */
static Grid cut_out(Run *run, const Grid *from, Window window, int room) {
    Grid piece = {NULL, window.width, window.height, {0, window.height}};
    piece.words = device_allocate(run->device, room * words_in(&piece) * 8, run->error);
    run_span(run, &life_cut, &(Cut){*from, window, piece.words}, words_in(&piece));
    return piece;
}

Census life_window_census(Run *run, const Grid *grid, Window window) {
    Grid piece = cut_out(run, grid, window, 1);
    Census census = life_census(run, &piece, NULL);
    device_free(run->device, piece.words);
    return census;
}

Window life_light_cone(const Job *job, Window window) {
    int64_t across = min64(job->steps, job->size[0]), down = min64(job->steps, job->size[1]);
    return (Window){window.column - across, window.row - down, min64(window.width + 2 * across, job->size[0]),
                    min64(window.height + 2 * down, job->size[1])};
}

/* The cone runs as a torus. Where it spans the grid it wraps as the grid does; where it does not, the error
 * from its false seam has no time to reach the window. */
Census life_plain_census(Run *run, Window window) {
    Grid input = life_grid(run, LIFE_INPUT);
    if (!run->job->input)
        input.words = NULL;
    Window cone = life_light_cone(run->job, window);
    Step step = {cut_out(run, &input, cone, 2), NULL};
    uint64_t *memory = step.now.words;
    if (!memory)
        return (Census){0};
    step.next = memory + words_in(&step.now);
    for (int64_t generation = 0; generation < run->job->steps && !failed(run->error); generation++) {
        run_span(run, &life_plain_step, &step, words_in(&step.now));
        uint64_t *old = step.now.words;
        step.now.words = step.next;
        step.next = old;
    }
    window.column -= cone.column;
    window.row -= cone.row;
    Census census = life_window_census(run, &step.now, window);
    device_free(run->device, memory);
    return census;
}

#endif
