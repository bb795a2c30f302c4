/* A class is judged by its reference values; any other job by a plain computation, of the whole grid where
 * that is quick and else of windows with their light cones. */
#include <jansson.h>

#include "harness/text.h"
#include "platform/ranks.h"
#include "verify.h"

enum { WINDOWS = 4, WINDOW_SIDE = 512 };

/* The whole grid is computed if it has no more cells than this, and that takes no more words. */
static const double most_cells = 1 << 30;
static const double quick_words[BACKEND_COUNT] = {[BACKEND_CPU] = 2e8, [BACKEND_CUDA] = 2e10};

typedef struct {
    int count;
    Window windows[WINDOWS];
    Census censuses[WINDOWS];
} Expected;

static void merge_ranks(Census *censuses, int count) {
    ranks_sum_counts((uint64_t *)censuses, (int64_t)count * CENSUS_FIELDS);
}

static bool matches(Census found, Census expected, const char *place, Verdict *verdict) {
    if (found.population == expected.population && found.checksum == expected.checksum)
        return true;
    snprintf(verdict->why, sizeof verdict->why, "%s has population %lu and checksum %s, not %lu and %s",
             place, found.population, hex_text(found.checksum).text, expected.population,
             hex_text(expected.checksum).text);
    return false;
}

static Window window_around(const Job *job, int64_t cell) {
    int64_t width = min64(job->size[0], WINDOW_SIDE * max64(1, WINDOW_SIDE / job->size[1]));
    int64_t height = min64(job->size[1], WINDOW_SIDE * max64(1, WINDOW_SIDE / job->size[0]));
    return (Window){wrapped(cell % job->size[0] - width / 2, job->size[0]),
                    wrapped(cell / job->size[0] - height / 2, job->size[1]), width, height};
}

/* A live cell that all ranks agree on, or cell 0. */
static int64_t some_live_cell(Run *run, int buffer) {
    Grid grid = life_grid(run, buffer);
    int64_t cell;
    life_census(run, &grid, &cell);
    double greatest = (double)max64(cell, 0);
    ranks_max_reals(&greatest, 1);
    return (int64_t)greatest;
}

/* The windows lie where the seams cross, at the centre, and on a live cell of the input and of the output. */
static void choose_windows(Run *run, Expected *expected) {
    const Job *job = run->job;
    double cells = (double)job->size[0] * (double)job->size[1];
    Window whole = {0, 0, job->size[0], job->size[1]};
    double words = life_plain_words(job, whole);
    bool quick = cells <= most_cells && words <= quick_words[run->device->backend];
    if (quick || words <= 2 * WINDOWS * life_plain_words(job, window_around(job, 0))) {
        expected->count = 1;
        expected->windows[0] = whole;
        return;
    }
    /* A soup is alive everywhere. */
    int64_t drawn_cell = (int64_t)(draw(INPUT_SEED, 1, 0) % (uint64_t)cells);
    expected->count = WINDOWS;
    expected->windows[0] = window_around(job, 0);
    expected->windows[1] = window_around(job, job->size[1] / 2 * job->size[0] + job->size[0] / 2);
    expected->windows[2] = window_around(job, job->input ? some_live_cell(run, LIFE_INPUT) : drawn_cell);
    expected->windows[3] = window_around(job, some_live_cell(run, LIFE_OUTPUT));
}

static const Expected *expected_of(Run *run) {
    Job *job = run->job;
    if (job->expected)
        return job->expected;
    Expected expected = {0};
    choose_windows(run, &expected);
    for (int i = job->rank; i < expected.count; i += job->ranks)
        expected.censuses[i] = life_plain_census(run, expected.windows[i]);
    merge_ranks(expected.censuses, expected.count);
    Expected *kept = failed(run->error) ? NULL : host_allocate(sizeof *kept, "LIFE's reference", run->error);
    if (kept)
        *kept = expected;
    job->expected = kept;
    return kept;
}

static bool matches_plain(Run *run, Census whole, Verdict *verdict) {
    const Expected *expected = expected_of(run);
    if (!expected)
        return false;
    append(verdict->against, sizeof verdict->against, "a plain computation");
    if (expected->count == 1)
        return matches(whole, expected->censuses[0], "the grid", verdict);
    append(verdict->against, sizeof verdict->against,
           " of %d windows of %ldx%ld cells with their light cones", expected->count,
           expected->windows[0].width, expected->windows[0].height);
    Grid output = life_grid(run, LIFE_OUTPUT);
    for (int i = 0; i < expected->count; i++) {
        Window window = expected->windows[i];
        Census found = life_window_census(run, &output, window);
        merge_ranks(&found, 1);
        char place[96];
        snprintf(place, sizeof place, "the window at row %ld, column %ld", window.row, window.column);
        if (!matches(found, expected->censuses[i], place, verdict))
            return false;
    }
    return true;
}

static bool is_right(Run *run, Census whole, Verdict *verdict) {
    const Census *reference = life_reference(run->job->class_name);
    if (!reference)
        return matches_plain(run, whole, verdict);
    append(verdict->against, sizeof verdict->against, "the reference values");
    return matches(whole, *reference, "the grid", verdict);
}

void life_verify(Run *run, Verdict *verdict) {
    Grid output = life_grid(run, LIFE_OUTPUT);
    Census whole = life_census(run, &output, NULL);
    merge_ranks(&whole, 1);
    verdict->result = json_pack("{sI ss}", "population", (json_int_t)whole.population, "checksum",
                                hex_text(whole.checksum).text);
    snprintf(verdict->remark, sizeof verdict->remark, "population %lu, checksum %s", whole.population,
             hex_text(whole.checksum).text);
    verdict->correct = is_right(run, whole, verdict) && !whole.strays;
    if (whole.strays)
        snprintf(verdict->why, sizeof verdict->why, "%lu rows have bits set past the last column",
                 whole.strays);
}
