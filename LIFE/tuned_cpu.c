/* Each pass cuts the woven board into patches, which threads take through many generations in cache.
 * Tall patches of whole lines form a ring instead: they stay in their workspaces for the whole job, and hand
 * each other their edges, so that nothing is computed twice. */
#include "tuned_cpu.h"

#include <omp.h>

enum { WIDEST_PATCH = 640, TALLEST_PATCH = 1024, USUAL_DEPTH = 64, SHORTEST_ROUND = 16 };

typedef struct {
    Course course;
    int64_t strips, bands; /* patches across and down */
    bool ring;
    int64_t depth; /* of a pass, or of a ring's round */
    int64_t pitch, wave, edges;
    int64_t workspaces, workspace_bytes;
} Schedule;

static const Knob knobs[] = {
    ISA_KNOB,
    {"depth", KNOB_NUMBER, "4,8,16,32,64,128", "pass", "generations between the threads' meetings"},
    {"lines", KNOB_NUMBER, "128,256,512,1024,2048", "pass", "the most lines in a patch"},
    {0},
};

/* The share of a woven line's work that goes to its cells rather than to padding and the seam. */
static double line_efficiency(int64_t length) {
    return (double)length / (double)(round_up(length, 32 * 32) + 256);
}

/* As few bands as `tallest` allows, but enough to give every thread the same number of patches. */
static int64_t count_bands(int64_t lines, int64_t tallest, int64_t strips, int threads) {
    int64_t bands = max64(divide_up(lines, tallest), 1);
    while (bands < lines && bands * strips < 8 * (int64_t)threads && bands * strips % threads != 0)
        bands++;
    return bands;
}

/* A deep pass recomputes much of its halo; a shallow one is soon over, and has paid for copying the patch
 * and for the threads' barrier. Costs are in generations of the patch. */
static int64_t best_depth(int64_t lines, int64_t words, bool whole_lines) {
    const double copying = 8, barrier_in_words = 24000;
    int64_t best = 1;
    double least = 0;
    for (int64_t depth = 1; depth <= USUAL_DEPTH; depth++) {
        double taller = (double)depth / (double)lines,
               wider = whole_lines ? 0 : (double)depth / (double)words;
        double once = copying * (1 + taller) + barrier_in_words / (double)(lines * words);
        double cost = (1 + taller) * (1 + wider) + once / (double)depth;
        if (depth == 1 || cost < least) {
            least = cost;
            best = depth;
        }
    }
    return best;
}

/* A workspace for each thread, or in a ring for each band, where two rounds' edges follow its lines. */
static void plan_workspaces(Plan *plan, Schedule *schedule, int64_t words) {
    const Course *course = &schedule->course;
    int64_t halo_words = 2 * (schedule->strips > 1 ? schedule->depth : 1);
    /* An odd number of cache lines, so that a column of vectors spreads over the cache's sets. */
    schedule->pitch = 16 * (divide_up(words + halo_words, 16) | 1);
    schedule->wave = max64(plan->device->l1_bytes * 3 / 4 / (8 * schedule->pitch) * 2 - 2, 8);
    int64_t lines = divide_up(course->computed.extent, schedule->bands) + 4;
    schedule->edges = lines * schedule->pitch;
    schedule->workspace_bytes = round_up(4 * (lines + 4 * schedule->depth) * schedule->pitch, 4096);
    plan_scratch(plan, life_course_bytes(course));
    schedule->workspaces = plan_scratch(plan, schedule->workspace_bytes *
                                                  (schedule->ring ? schedule->bands : plan->device->threads));
}

static void plan_tuned(Plan *plan) {
    const Job *job = plan->job;
    Schedule *schedule = PLAN_DETAIL(Schedule, plan);
    plan_isa(plan);
    if (isa_best() != ISA_AVX512)
        plan->demand.work *= TWO_INPUT_GATES_PER_CELL / GATES_PER_CELL;
    bool transposed = job->ranks == 1 && line_efficiency(job->size[1]) > 1.3 * line_efficiency(job->size[0]);
    Course course = {.form = FORM_WOVEN, .transposed = transposed, .depth = 1, .generations = job->steps};
    course = life_course(job, course, 1);

    /* From the fewest lines of any rank, so that all ranks choose one depth. */
    int64_t lines = job->ranks > 1 ? deepest_pass(job) : course.lines;
    int64_t tallest = plan_number(plan, "lines", TALLEST_PATCH);
    schedule->strips = divide_up(course.words, WIDEST_PATCH);
    schedule->bands = count_bands(lines, tallest, schedule->strips, plan->device->threads);
    int64_t words = 16 * divide_up(course.words / 16, schedule->strips);
    int64_t band = job->ranks > 1 ? min64(lines, tallest) : lines / schedule->bands;
    int64_t longest_round = job->ranks == 1 && schedule->strips == 1 ? (band - 1) / 2 : 0;
    int64_t depth = longest_round >= SHORTEST_ROUND ? min64(longest_round, USUAL_DEPTH)
                                                    : best_depth(band, words, schedule->strips == 1);
    int64_t deepest = min64(deepest_pass(job), DEEPEST_CPU_PASS);
    schedule->depth = plan_number(plan, "depth", min64(depth, deepest));
    if (schedule->depth > deepest) {
        error_set(plan->error, EXIT_USAGE, "depth is %ld at most for this job", deepest);
        return;
    }
    schedule->ring = schedule->depth <= longest_round;
    course.depth = schedule->ring ? job->steps : schedule->depth;
    schedule->course = life_course(job, course, 1);
    plan_workspaces(plan, schedule, words);
}

/* `pass` holds what all the patches have in common. */
static Patch patch_of(const Run *run, Patch pass, int64_t task, int64_t workspace) {
    const Schedule *schedule = PLAN_DETAIL(const Schedule, run->plan);
    const Course *course = &schedule->course;
    Part band = part_of(course->computed.extent, schedule->bands, task / schedule->strips);
    Part strip = part_of(course->words / 16, schedule->strips, task % schedule->strips);
    pass.lines = (Part){course->computed.offset + band.offset, band.extent};
    pass.words = (Part){16 * strip.offset, 16 * strip.extent};
    pass.workspace =
        (uint32_t *)(run->scratch + schedule->workspaces + workspace * schedule->workspace_bytes);
    return pass;
}

/* A thread may open its next round while its neighbour still closes this one, so the edges alternate. */
static void run_ring(const Run *run, const Schedule *schedule, Patch pass) {
#pragma omp parallel
    for (int64_t done = 0; done < pass.generations; done += schedule->depth) {
        Part round = {done, min64(schedule->depth, pass.generations - done)};
        int64_t edges = schedule->edges + done % (2 * schedule->depth) * 2 * schedule->pitch;
#pragma omp for schedule(static)
        for (int64_t band = 0; band < schedule->bands; band++) {
            Patch patch = patch_of(run, pass, band, band);
            ISA_PICK(life_open_round, run->plan->isa)(&patch, round, patch.workspace + edges);
        }
#pragma omp for schedule(static) nowait
        for (int64_t band = 0; band < schedule->bands; band++) {
            int64_t next = (band + 1) % schedule->bands;
            Patch patch = patch_of(run, pass, band, band), below = patch_of(run, pass, next, next);
            ISA_PICK(life_close_round, run->plan->isa)(&patch, round, below.workspace + edges);
        }
    }
}

static void run_pass(Run *run, const uint32_t *from, uint32_t *to, Part span) {
    const Schedule *schedule = PLAN_DETAIL(const Schedule, run->plan);
    Seam seams[2 * DEEPEST_CPU_PASS];
    for (int64_t i = 0; i < (schedule->strips > 1 ? 2 * span.extent : 2); i++)
        seams[i] = seam_of(&schedule->course, i);
    Patch pass = {.course = &schedule->course,
                  .seams = seams,
                  .from = from,
                  .to = to,
                  .generations = span.extent,
                  .pitch = schedule->pitch,
                  .wave = schedule->wave};
    if (schedule->ring) {
        run_ring(run, schedule, pass);
        return;
    }
#pragma omp parallel for schedule(static)
    for (int64_t task = 0; task < schedule->bands * schedule->strips; task++) {
        Patch patch = patch_of(run, pass, task, omp_get_thread_num());
        ISA_PICK(life_advance_patch, run->plan->isa)(&patch);
    }
}

static void run_tuned(Run *run) {
    life_run_course(run, &PLAN_DETAIL(const Schedule, run->plan)->course, LIFE_INPUT, run_pass);
}

const Variant life_tuned_cpu = {
    .name = "tuned",
    .backend = BACKEND_CPU,
    .summary = "a bit a cell, a circuit on vectors, many generations in cache",
    .knobs = knobs,
    .plan = plan_tuned,
    .run = run_tuned,
};
