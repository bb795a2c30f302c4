/* The textbook kernel: a byte a cell, two grids, eight wrapped reads, a launch a generation. */
#include "harness/mapping.h"
#include "problem.h"

typedef struct {
    Grid packed;
    uint8_t *cells, *next;
} Boards;

SPAN_KERNEL(life_unpack, Boards) {
    int64_t width = args->packed.width, across = words_across(width);
    FOR_SPAN(cell, span) {
        int64_t row = cell / width, column = cell % width;
        args->cells[cell] = (uint8_t)(args->packed.words[row * across + column / 64] >> (column % 64) & 1);
    }
}

SPAN_KERNEL(life_pack, Boards) {
    int64_t width = args->packed.width, across = words_across(width);
    FOR_SPAN(task, span) {
        int64_t row = task / across, first = task % across * 64;
        uint64_t word = 0;
        for (int64_t bit = 0; bit < min64(64, width - first); bit++)
            word |= (uint64_t)args->cells[row * width + first + bit] << bit;
        args->packed.words[task] = word;
    }
}

KERNEL(life_generation, Boards) {
    int64_t width = args->packed.width, height = args->packed.height;
    Span span = map_stride(place, width * height);
    FOR_SPAN(cell, span) {
        int64_t row = cell / width, column = cell % width;
        int64_t left = column ? column - 1 : width - 1, right = column + 1 < width ? column + 1 : 0;
        const uint8_t *above = args->cells + (row ? row - 1 : height - 1) * width;
        const uint8_t *level = args->cells + row * width;
        const uint8_t *below = args->cells + (row + 1 < height ? row + 1 : 0) * width;
        int neighbours = above[left] + above[column] + above[right] + level[left] + level[right] +
                         below[left] + below[column] + below[right];
        args->next[cell] = (neighbours == 3) | ((neighbours == 2) & level[column]);
    }
}

#if HOST_PASS

enum { LONGEST_GRAPH = 4096 };

static const Knob knobs[] = {
    {"grid", KNOB_SHAPE, "16,64,256,1024,4096,16384", "generation", "blocks"},
    {"block", KNOB_SHAPE, "32,64,128,256,512,1024", "generation", "threads in a block"},
    {0},
};

static void plan_baseline(Plan *plan) {
    const Job *job = plan->job;
    if (job->ranks > 1)
        error_set(plan->error, EXIT_USAGE, "LIFE's baseline runs on one rank; use --variant tuned");
    plan_launch(plan, (Launch){.name = "generation",
                               .kernel = &life_generation,
                               .grid = plan_shape(plan, "grid", shape_of(256, 1, 1)),
                               .block = plan_shape(plan, "block", shape_of(256, 1, 1))});
    plan_scratch(plan, 2 * job->size[0] * job->size[1]);
    plan->graph = job->steps <= LONGEST_GRAPH;
}

static void run_baseline(Run *run) {
    int64_t cells = run->job->size[0] * run->job->size[1];
    Boards boards = {life_grid(run, LIFE_INPUT), (uint8_t *)run->scratch, (uint8_t *)run->scratch + cells};
    run_phase(run, "unpack");
    run_span(run, &life_unpack, &boards, cells);
    run_phase(run, "generations");
    for (int64_t step = 0; step < run->job->steps; step++) {
        run_launch(run, 0, &boards);
        boards = (Boards){boards.packed, boards.next, boards.cells};
    }
    run_phase(run, "pack");
    boards.packed = life_grid(run, LIFE_OUTPUT);
    run_span(run, &life_pack, &boards, words_in(&boards.packed));
}

ON_BOTH_BACKENDS(life_baseline, .name = "baseline",
                 .summary = "a byte a cell, a launch a generation, under the stride mapping", .knobs = knobs,
                 .plan = plan_baseline, .run = run_baseline);

#endif
