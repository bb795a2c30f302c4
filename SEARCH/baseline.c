/* The textbook kernel: each thread takes one chunk of the text and compares byte by byte. It counts its
 * matches first, and goes over its chunk again once the counts have told it where to write them. */
#include "harness/mapping.h"
#include "problem.h"

typedef struct {
    Search search;
    int pass;
    int64_t blocks;
    uint64_t *thread_counts;
    uint64_t *block_places; /* a block's count, and then where its positions go */
} Chunks;

/* Counts the thread's matches, and writes up to `room` of them. */
PORTABLE uint64_t search_chunk(const Chunks *chunks, Place place, int64_t *positions, int64_t room) {
    Pass pass = pass_of(&chunks->search, chunks->pass);
    Chunk chunk = map_chunk(place, pass.starts + pass.length - 1, pass.length);
    int64_t count = 0;
    for (int64_t start = chunk.start; start + pass.length <= chunk.end; start++) {
        int64_t equal = 0;
        while (equal < pass.length && pass.text[start + equal] == pass.pattern[equal])
            equal++;
        if (equal == pass.length && count++ < room)
            positions[count - 1] = chunks->search.owned.offset + start;
    }
    return (uint64_t)count;
}

KERNEL(search_count, Chunks) {
    uint64_t count = search_chunk(args, place, NULL, 0);
    args->thread_counts[thread_number(place)] = count;
    if (count)
        merge_count(&args->block_places[number_in(place.block, place.grid_size)], count);
}

/* One task. */
SPAN_KERNEL(search_place_blocks, Chunks) {
    FOR_SPAN(task, span) {
        uint64_t earlier = 0, count = 0;
        for (int pass = 0; pass < args->pass; pass++)
            earlier += args->search.counts[pass];
        for (int64_t block = 0; block < args->blocks; block++) {
            uint64_t own = args->block_places[block];
            args->block_places[block] = earlier + count;
            count += own;
        }
        args->search.counts[args->pass] = count;
    }
}

KERNEL(search_write, Chunks) {
    int64_t thread = thread_number(place);
    if (!args->thread_counts[thread])
        return;
    int64_t first = (int64_t)args->block_places[number_in(place.block, place.grid_size)];
    for (int64_t other = thread - number_in(place.thread, place.block_size); other < thread; other++)
        first += (int64_t)args->thread_counts[other];
    if (first < args->search.capacity)
        search_chunk(args, place, args->search.positions + first, args->search.capacity - first);
}

#if HOST_PASS

enum { LAUNCH_COUNT, LAUNCH_WRITE };

typedef struct {
    int64_t thread_counts, block_places;
} Offsets;

static const Knob knobs[] = {
    {"grid", KNOB_SHAPE, "9,64,256,1024,4096,16384", "chunks", "blocks"},
    {"block", KNOB_SHAPE, "10,32,128,256,512,1024", "chunks", "threads in a block"},
    {0},
};

static void plan_baseline(Plan *plan) {
    const Device *device = plan->device;
    Shape block = plan_shape(plan, "block", shape_of(256, 1, 1));
    int64_t blocks_per_unit = device->backend == BACKEND_CUDA ? device->threads_per_unit / volume(block) : 8;
    Shape grid = plan_shape(plan, "grid", shape_of(device->units * max64(1, blocks_per_unit), 1, 1));
    plan_launch(plan, (Launch){.name = "count", .kernel = &search_count, .grid = grid, .block = block});
    plan_launch(plan, (Launch){.name = "write", .kernel = &search_write, .grid = grid, .block = block});
    if (failed(plan->error))
        return;
    Offsets *offsets = PLAN_DETAIL(Offsets, plan);
    offsets->thread_counts = plan_scratch(plan, 8 * volume(grid) * volume(block));
    offsets->block_places = plan_scratch(plan, 8 * volume(grid));
    plan->graph = plan->job->ranks == 1;
}

static void run_baseline(Run *run) {
    const Offsets *offsets = PLAN_DETAIL(const Offsets, run->plan);
    Chunks chunks = {.search = search_of(run),
                     .blocks = volume(run->plan->launches[LAUNCH_COUNT].grid),
                     .thread_counts = (uint64_t *)(run->scratch + offsets->thread_counts),
                     .block_places = (uint64_t *)(run->scratch + offsets->block_places)};
    for (; chunks.pass < chunks.search.passes; chunks.pass++) {
        run_phase(run, "count");
        device_fill(run->device, chunks.block_places, 0, 8 * chunks.blocks, run->error);
        run_launch(run, LAUNCH_COUNT, &chunks);
        run_phase(run, "write");
        run_span(run, &search_place_blocks, &chunks, 1);
        run_launch(run, LAUNCH_WRITE, &chunks);
    }
    search_total_counts(run);
}

ON_BOTH_BACKENDS(search_baseline, .name = "baseline",
                 .summary = "a chunk of the text a thread, compared byte by byte", .knobs = knobs,
                 .plan = plan_baseline, .run = run_baseline);

#endif
