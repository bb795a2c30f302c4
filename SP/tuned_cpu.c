/* The tuned CPU variant: two passes over memory a step, each a sheet at a time, so that a sheet stays in a
 * core's own cache. One takes planes of one z and does all that runs along x and y. The other takes sheets of
 * one y, finishes the step along z, and at once begins the next with the z term of L. So no sheet needs its
 * neighbours, and several ranks need no halo.
 *
 * A rank sweeps the sheets of its own slab along z. The planes cross every slab: ranks on one node keep the
 * fields in shared memory and sweep them where they lie, and other ranks borrow them by messages. */
#include <omp.h>
#include <string.h>

#include "platform/ranks_shared.h"
#include "slabs.h"
#include "tuned_cpu.h"

#define PLANE_PHASES "rhs+txinvr+xsolve+ninvr+ysolve+pinvr"

enum { SHARED_FIELDS = 3 }; /* U, R and the forcing term */
enum { CACHE_LINE = 8 };    /* elements */

typedef enum { EXCHANGE_SHARED, EXCHANGE_MESSAGES, EXCHANGE_NONE } Exchange;

typedef struct {
    Exchange exchange;
    int64_t columns, bands;      /* of a plane */
    int64_t r, work, work_bytes; /* offsets in the scratch memory, and a thread's share of the second */
    Layout whole;                /* of the whole grid, in shared memory */
    SpLoan loan;
} Detail;

/* The fields, as sheets that are numbered by their index along axis `across`. */
typedef struct {
    Run *run;
    SpScheme scheme;
    double *state, *r;
    const double *forcing;
    const Layout *layout;
    int across;
} Stack;

static const Knob knobs[] = {
    ISA_KNOB,
    {"exchange", KNOB_CHOICE, "shared,messages", "ranks", "how several ranks reach each other's rows"},
    {0},
};

static const Detail *detail_of(const Run *run) {
    return PLAN_DETAIL(const Detail, run->plan);
}

static int64_t bytes_of(Layout layout) {
    return round_up(layout.length * (int64_t)sizeof(double) + BUFFER_SLACK, BUFFER_SLACK);
}

/* Odd numbers of cache lines in a row and of rows in a plane spread a column over all sets of the caches. */
static Layout layout_of(const Job *job, int64_t lanes, Part rows) {
    int64_t pitch = round_up(job->size[0], lanes);
    int64_t row = (divide_up(SP_COMPONENTS * pitch, CACHE_LINE) | 1) * CACHE_LINE,
            plane = row * (rows.extent | 1);
    return (Layout){lanes - 1 - rows.offset * row, {1, row, plane, pitch}, lanes + plane * job->size[2]};
}

static Exchange plan_exchange(Plan *plan, Layout whole) {
    if (plan->job->ranks == 1)
        return EXCHANGE_NONE;
    bool can_share =
        ranks_can_share(SHARED_FIELDS * bytes_of(whole), 2 * bytes_of(plan->layout) + plan->scratch_bytes);
    Exchange exchange =
        (Exchange)plan_choice(plan, "exchange", can_share ? EXCHANGE_SHARED : EXCHANGE_MESSAGES);
    if (exchange == EXCHANGE_SHARED && !can_share)
        error_set(plan->error, EXIT_CANNOT_RUN,
                  "exchange=shared needs all ranks on one node, and %s free in /dev/shm",
                  bytes_text(SHARED_FIELDS * bytes_of(whole)).text);
    return exchange;
}

static void plan_tuned(Plan *plan) {
    const Job *job = plan->job;
    const int64_t *size = job->size;
    Detail *detail = PLAN_DETAIL(Detail, plan);
    plan_isa(plan);
    int64_t vector_bytes = isa_vector_bytes(plan->isa), lanes = vector_bytes / (int64_t)sizeof(double);
    detail->columns = divide_up(size[0] - 2, lanes);
    detail->bands = divide_up(size[1] - 2, lanes);

    int64_t longest = max64(size[0], max64(size[1], size[2]));
    detail->work_bytes = round_up((longest + lanes) * SP_WORK_VECTORS * vector_bytes, 4096);
    detail->work = plan_scratch(plan, detail->work_bytes * plan->device->threads);

    /* The last band of a plane gets rows for its idle lanes. */
    int64_t spare_rows = detail->bands * lanes + 2 - size[1];
    detail->whole = layout_of(job, lanes, (Part){0, size[1] + spare_rows});
    plan->layout = job->ranks == 1 ? detail->whole : layout_of(job, lanes, sp_held(job, 1, job->rank));
    if (job->ranks > 1)
        detail->loan = sp_plan_loan(plan, plan->device->threads, spare_rows);
    detail->exchange = plan_exchange(plan, detail->whole);
    if (detail->exchange != EXCHANGE_SHARED)
        detail->r = plan_scratch(plan, bytes_of(plan->layout));
}

/* A sheet of a stack, for the calling thread. */
static Sheet sheet_of(const Stack *stack, int64_t index) {
    const Run *run = stack->run;
    const Layout *layout = stack->layout;
    int64_t at = layout->origin + 1 + index * layout->stride[stack->across];
    char *work = run->scratch + detail_of(run)->work + omp_get_thread_num() * detail_of(run)->work_bytes;
    return (Sheet){.scheme = &stack->scheme,
                   .state = stack->state + at,
                   .r = stack->r + at,
                   .pitch = layout->stride[3],
                   .step = layout->stride[3 - stack->across],
                   .next = layout->stride[stack->across],
                   .forcing = stack->forcing ? stack->forcing + at : NULL,
                   .work = (double *)work};
}

/* Part `index` of `whole` cut into `parts`. */
static Part part_within(Part whole, int64_t parts, int64_t index) {
    Part part = part_of(whole.extent, parts, index);
    return (Part){whole.offset + part.offset, part.extent};
}

/* The bands or columns of some sheets, numbered through the stack, if each sheet has `each`. */
static Part pieces_of(Part sheets, int64_t each) {
    return (Part){sheets.offset * each, sheets.extent * each};
}

/* Deals such pieces out among the threads. */
static void sweep_pieces(const Stack *stack, Part pieces, int64_t each, Sweep *sweep) {
    if (pieces.extent == 0)
        return;
#pragma omp parallel
    {
        Part mine = part_within(pieces, omp_get_num_threads(), omp_get_thread_num());
        for (int64_t piece = mine.offset, stop = piece + mine.extent; piece < stop;) {
            Sheet sheet = sheet_of(stack, piece / each);
            Part part = {piece % each, min64(each - piece % each, stop - piece)};
            sweep(&sheet, part);
            piece += part.extent;
        }
    }
}

/* The planes beyond an equal number for each worker are dealt out in pieces. That moves them between caches
 * once more, which does not pay if they nearly fill another round. */
static Part spare_planes(Part planes, int workers) {
    int64_t spare = planes.extent % workers;
    return (Part){planes.offset, 3 * spare <= 2 * (int64_t)workers ? spare : 0};
}

static void sweep_planes(const Stack *stack, Part planes) {
    const Detail *detail = detail_of(stack->run);
    Sweep *sweep_x = ISA_PICK(sp_sweep_x, stack->run->plan->isa),
          *sweep_y = ISA_PICK(sp_sweep_y, stack->run->plan->isa);
    Part spare = spare_planes(planes, stack->run->device->threads);
    run_phase(stack->run, PLANE_PHASES);
    sweep_pieces(stack, pieces_of(spare, detail->bands), detail->bands, sweep_x);
    sweep_pieces(stack, pieces_of(spare, detail->columns), detail->columns, sweep_y);
#pragma omp parallel for schedule(static) if (planes.extent > spare.extent)
    for (int64_t k = spare.offset + spare.extent; k < planes.offset + planes.extent; k++) {
        Sheet plane = sheet_of(stack, k);
        sweep_x(&plane, (Part){0, detail->bands});
        sweep_y(&plane, (Part){0, detail->columns});
    }
}

static Stack stack_of(Run *run, void *state, void *r, const void *forcing, const Layout *layout, int across) {
    return (Stack){run, sp_scheme(run->job->size, run->job->dt), state, r, forcing, layout, across};
}

static void sweep_borrowed_planes(Run *run, int64_t planes) {
    const SpLoan *loan = &detail_of(run)->loan;
    Stack stack = stack_of(run, run->scratch + loan->state, run->scratch + loan->r, NULL, &loan->layout, 2);
    sweep_planes(&stack, (Part){0, planes});
}

static void meet(Run *run) {
    run_phase(run, "exchange");
    ranks_meet();
}

/* The ranks divide the planes as sweep_planes() has a rank's threads do. */
static void sweep_shared_planes(const Stack *stack) {
    Run *run = stack->run;
    const Detail *detail = detail_of(run);
    int ranks = run->job->ranks, rank = run->job->rank;
    int64_t planes = run->job->size[2] - 2;
    Part spare = spare_planes((Part){1, planes}, ranks), rest = {1 + spare.extent, planes - spare.extent};
    meet(run);
    run_phase(run, PLANE_PHASES);
    sweep_pieces(stack, part_within(pieces_of(spare, detail->bands), ranks, rank), detail->bands,
                 ISA_PICK(sp_sweep_x, run->plan->isa));
    meet(run);
    sweep_planes(stack, part_within(rest, ranks, rank));
    sweep_pieces(stack, part_within(pieces_of(spare, detail->columns), ranks, rank), detail->columns,
                 ISA_PICK(sp_sweep_y, run->plan->isa));
    meet(run);
}

/* The planes add the forcing term, since theirs is the pass with memory bandwidth to spare, unless it would
 * have to be sent to them. */
static void take_steps(Run *run, void *state, void *r, const void *forcing, const Layout *layout) {
    const Job *job = run->job;
    const Detail *detail = detail_of(run);
    Stack sheets = stack_of(run, state, r, detail->exchange == EXCHANGE_MESSAGES ? forcing : NULL, layout, 1);
    Stack planes = stack_of(run, state, r, forcing, layout, 2);
    Part columns = pieces_of(sp_share(job, 1, job->rank), detail->columns);
    for (int64_t step = 0; !failed(run->error); step++) {
        run_phase(run, "zsolve+tzetar+add+rhs");
        sweep_pieces(&sheets, columns, detail->columns,
                     step ? ISA_PICK(sp_sweep_z, run->plan->isa) : ISA_PICK(sp_begin_z, run->plan->isa));
        if (step == job->steps)
            break;
        if (detail->exchange == EXCHANGE_NONE)
            sweep_planes(&planes, (Part){1, job->size[2] - 2});
        else if (detail->exchange == EXCHANGE_SHARED)
            sweep_shared_planes(&planes);
        else
            sp_work_on_loan(run, &detail->loan, r, SP_RETURN_R, sweep_borrowed_planes);
    }
}

static void copy_own_rows(Run *run, double *to, const Layout *to_layout, const double *from,
                          const Layout *from_layout) {
    Part rows = sp_owned(run->job, 1, run->job->rank);
    size_t bytes = (size_t)(rows.extent * to_layout->stride[1]) * sizeof(double);
    run_phase(run, "exchange");
#pragma omp parallel for schedule(static)
    for (int64_t k = 0; k < run->job->size[2]; k++)
        memcpy(to + sp_index(to_layout, 0, rows.offset, k), from + sp_index(from_layout, 0, rows.offset, k),
               bytes);
}

static void run_tuned(Run *run) {
    const Detail *detail = detail_of(run);
    const Layout *own = &run->plan->layout, *whole = &detail->whole;
    if (detail->exchange != EXCHANGE_SHARED) {
        take_steps(run, run->buffers[SP_STATE], run->scratch + detail->r, run->buffers[SP_FORCING], own);
        return;
    }
    int64_t length = bytes_of(*whole) / (int64_t)sizeof(double);
    double *state = ranks_shared_memory(SHARED_FIELDS * bytes_of(*whole)), *forcing = state + length;
    copy_own_rows(run, state, whole, run->buffers[SP_STATE], own);
    copy_own_rows(run, forcing, whole, run->buffers[SP_FORCING], own);
    take_steps(run, state, forcing + length, forcing, whole);
    copy_own_rows(run, run->buffers[SP_STATE], own, state, whole);
}

const Variant sp_tuned_cpu = {
    .name = "tuned",
    .backend = BACKEND_CPU,
    .summary = "a line a vector lane, in two cache-sized passes a step",
    .knobs = knobs,
    .plan = plan_tuned,
    .run = run_tuned,
};
