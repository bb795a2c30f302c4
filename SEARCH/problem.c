#include "problem.h"

#include "platform/ranks.h"

static const Class classes[] = {
    {'S', {1000003, 1, 1}, 16, 0},
    {'W', {30000001, 1, 1}, 16, 0},
    {'A', {250000000, 1, 1}, 16, 0},
    {'B', {1000000000, 1, 1}, 16, 0},
    {'C', {5000000000, 1, 1}, 16, 0},
    {'D', {20000000000, 1, 1}, 16, 0},
    {0},
};

static const Variant *const variants[] = {
#if HAVE_CUDA
    &search_tuned_cuda, &search_baseline_cuda, &search_vendor_cuda,
#endif
    &search_tuned_cpu,  &search_baseline_cpu,  &search_vendor_cpu,  NULL,
};

const Patterns *search_patterns(const Job *job) {
    return job->input ? ((const UserInput *)job->input)->patterns : search_class_patterns();
}

/* Ranks cut the text between the generator's words of 8 bytes. */
static Part owned_part(const Job *job) {
    Part words = part_of(divide_up(job->size[0], 8), job->ranks, job->rank);
    int64_t first = min64(8 * words.offset, job->size[0]);
    return (Part){first, min64(8 * words.extent, job->size[0] - first)};
}

/* Room for a match at one byte in 128 to begin with; a run that finds more is repeated with enough. */
static int64_t capacity_of(const Job *job) {
    return job->capacity ? job->capacity : job->size[0] / job->ranks / 128 + 4096;
}

Search search_sizes(const Job *job) {
    const Patterns *patterns = search_patterns(job);
    Search search = {.owned = owned_part(job), .capacity = capacity_of(job)};
    search.held = min64(search.owned.extent + patterns->longest - 1, job->size[0] - search.owned.offset);
    search.text_stride = round_up(search.held, TEXT_MARGIN) + TEXT_MARGIN;
    search.pattern_count = (int)patterns->count;
    search.passes_per_text = job->input ? search.pattern_count : CLASS_PATTERNS;
    search.passes = search.passes_per_text * text_count(job);
    return search;
}

Search search_of(const Run *run) {
    Search search = search_sizes(run->job);
    search.texts = (uint8_t *)run->buffers[SEARCH_TEXTS] + TEXT_MARGIN;
    search.patterns = run->buffers[SEARCH_PATTERNS];
    search.counts = run->buffers[SEARCH_COUNTS];
    search.positions = run->buffers[SEARCH_POSITIONS];
    return search;
}

Pass search_device_pass(const Run *run, int index) {
    Search search = search_of(run);
    search.patterns = search_patterns(run->job);
    Pass pass = pass_of(&search, index);
    pass.pattern =
        (uint8_t *)run->buffers[SEARCH_PATTERNS] + (pass.pattern - (const uint8_t *)search.patterns);
    return pass;
}

void search_total_counts(Run *run) {
    if (run->job->ranks == 1)
        return;
    run_phase(run, "exchange");
    Search search = search_of(run);
    uint64_t totals[MOST_PASSES];
    if (!device_read(run->device, totals, search.counts, 8L * search.passes, run->error))
        return;
    ranks_sum_counts(totals, search.passes);
    device_write(run->device, search.counts + search.passes, totals, 8L * search.passes, run->error);
}

int64_t search_read_counts(Run *run, uint64_t counts[MOST_PASSES]) {
    Search search = search_of(run);
    if (!device_read(run->device, counts, search.counts, 8L * search.passes, run->error))
        return -1;
    int64_t total = 0;
    for (int pass = 0; pass < search.passes; pass++) {
        if (counts[pass] > (uint64_t)search.owned.extent)
            return -1;
        total += (int64_t)counts[pass];
    }
    return total;
}

static int64_t capacity_needed(Run *run) {
    uint64_t counts[MOST_PASSES];
    double most = (double)search_read_counts(run, counts);
    ranks_max_reals(&most, 1);
    return most > (double)capacity_of(run->job) ? (int64_t)most : 0;
}

static double bytes_searched(const Job *job) {
    return (double)job->size[0] * search_sizes(job).passes;
}

static Demand demand(const Job *job) {
    return (Demand){.bytes_read = bytes_searched(job)};
}

static void buffers(Plan *plan) {
    const Job *job = plan->job;
    Search search = search_sizes(job);
    plan->buffers[SEARCH_TEXTS] = (Buffer){BUFFER_INPUT, TEXT_MARGIN + text_count(job) * search.text_stride};
    plan->buffers[SEARCH_PATTERNS] = (Buffer){BUFFER_INPUT, patterns_size(search_patterns(job))};
    plan->buffers[SEARCH_COUNTS] = (Buffer){BUFFER_OUTPUT, 8L * search.passes * (job->ranks > 1 ? 2 : 1)};
    plan->buffers[SEARCH_POSITIONS] = (Buffer){BUFFER_OUTPUT, 8 * (search.capacity + 1)};
}

const Benchmark search_benchmark = {
    .name = "search",
    .title = "SEARCH",
    .summary = "exact substring search, with every position in order",
    .operation_type = "bytes searched",
    .rate_unit = "GB/s",
    .rate_scale = 1e9,
    .classes = classes,
    .axes = 1,
    .least_size = 1,
    .has_patterns = true,
    .variants = variants,
    .operations = bytes_searched,
    .demand = demand,
    .buffers = buffers,
    .generate = search_generate,
    .verify = search_verify,
    .capacity_needed = capacity_needed,
    .most_files = 1,
    .load = search_load,
    .unload = search_unload,
    .save = search_save,
};
