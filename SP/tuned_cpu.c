/* The tuned CPU variant: two passes over memory a step, each a sheet at a time, so that a sheet stays in a
 * core's own cache. One takes planes of one z and does all that runs along x and y. The other takes sheets of
 * one y, finishes the step along z, and at once begins the next with the z term of L. So no sheet needs its
 * neighbours, and several ranks need no halo. */
#include <omp.h>

#include "sheet.h"
#include "slabs.h"

typedef struct {
    Isa isa;
    int64_t columns, bands;      /* of a plane */
    int64_t r, work, work_bytes; /* offsets in the scratch memory, and a thread's share of the second */
    SpLoan loan;
} Detail;

/* Sheets that are to be swept: those whose index along axis `across` is in `indices`. */
typedef struct {
    const Run *run;
    SpScheme scheme;
    double *state, *r;
    const Layout *layout;
    int across;
    Part indices;
} Stack;

static const Detail *detail_of(const Run *run) {
    return PLAN_DETAIL(const Detail, run->plan);
}

static void plan_sheets(Plan *plan) {
    const Job *job = plan->job;
    const int64_t *size = job->size;
    Detail *detail = PLAN_DETAIL(Detail, plan);
    detail->isa = plan_isa(plan);
    int64_t vector_bytes = isa_vector_bytes(detail->isa), lanes = vector_bytes / (int64_t)sizeof(double);
    detail->columns = divide_up(size[0] - 2, lanes);
    detail->bands = divide_up(size[1] - 2, lanes);

    /* The last band of a plane gets rows for its idle lanes. An odd number of rows keeps the points of a line
     * along z from crowding into a few sets of the caches. */
    Part held = sp_held(job, 1, job->rank);
    int64_t spare_rows = detail->bands * lanes + 2 - size[1];
    int64_t pitch = round_up(size[0], lanes), row = SP_COMPONENTS * pitch;
    int64_t plane = row * ((held.extent + (job->ranks == 1 ? spare_rows : 0)) | 1);
    plan->layout = (Layout){lanes - 1 - held.offset * row, {1, row, plane, pitch}, lanes + plane * size[2]};
    detail->r = plan_scratch(plan, plan->layout.length * (int64_t)sizeof(double));

    int64_t longest = max64(size[0], max64(size[1], size[2]));
    detail->work_bytes = round_up((longest + lanes) * SP_WORK_VECTORS * vector_bytes, 4096);
    detail->work = plan_scratch(plan, detail->work_bytes * plan->device->threads);
    if (job->ranks > 1)
        detail->loan = sp_plan_loan(plan, plan->device->threads, spare_rows);
}

/* Sheet `number` of a stack, for the calling thread. */
static Sheet sheet_of(const Stack *stack, int64_t number) {
    const Run *run = stack->run;
    const Layout *layout = stack->layout;
    int64_t at = layout->origin + 1 + (stack->indices.offset + number) * layout->stride[stack->across];
    char *work = run->scratch + detail_of(run)->work + omp_get_thread_num() * detail_of(run)->work_bytes;
    return (Sheet){.scheme = &stack->scheme,
                   .state = stack->state + at,
                   .r = stack->r + at,
                   .forcing = stack->across == 1 ? (const double *)run->buffers[SP_FORCING] + at : NULL,
                   .pitch = layout->stride[3],
                   .step = layout->stride[3 - stack->across],
                   .next = layout->stride[stack->across],
                   .work = (double *)work};
}

/* Deals out the bands or columns of the first `sheets` of a stack among the team, and sweeps this thread's.
 */
static void sweep_share(const Stack *stack, int64_t sheets, int64_t pieces, Sweep *sweep) {
    Part share = part_of(sheets * pieces, omp_get_num_threads(), omp_get_thread_num());
    for (int64_t task = share.offset, stop = task + share.extent; task < stop;) {
        Sheet sheet = sheet_of(stack, task / pieces);
        Part part = {task % pieces, min64(pieces - task % pieces, stop - task)};
        sweep(&sheet, part);
        task += part.extent;
    }
}

/* Each thread takes the same number of whole planes; those that are left over are shared. */
static void sweep_planes(Run *run, const Stack *stack) {
    const Detail *detail = detail_of(run);
    Sweep *sweep_x = ISA_PICK(sp_sweep_x, detail->isa), *sweep_y = ISA_PICK(sp_sweep_y, detail->isa);
    run_phase(run, "rhs+txinvr+xsolve+ninvr+ysolve+pinvr");
#pragma omp parallel
    {
        int64_t shared = stack->indices.extent % omp_get_num_threads();
        int64_t each = stack->indices.extent / omp_get_num_threads();
        sweep_share(stack, shared, detail->bands, sweep_x);
        if (shared) {
#pragma omp barrier
        }
        sweep_share(stack, shared, detail->columns, sweep_y);
        for (int64_t done = 0; done < each; done++) {
            Sheet plane = sheet_of(stack, shared + each * omp_get_thread_num() + done);
            sweep_x(&plane, (Part){0, detail->bands});
            sweep_y(&plane, (Part){0, detail->columns});
        }
    }
}

static void sweep_along_z(Run *run, const Stack *stack, Sweep *sweep) {
    run_phase(run, "zsolve+tzetar+add+rhs");
#pragma omp parallel
    sweep_share(stack, stack->indices.extent, detail_of(run)->columns, sweep);
}

static Stack stack_of(const Run *run, double *state, int64_t r, const Layout *layout, int across,
                      Part indices) {
    return (Stack){
        run,    sp_scheme(run->job->size, run->job->dt), state, (double *)(run->scratch + r), layout, across,
        indices};
}

static void sweep_borrowed_planes(Run *run, int64_t planes) {
    const SpLoan *loan = &detail_of(run)->loan;
    Stack stack =
        stack_of(run, (double *)(run->scratch + loan->state), loan->r, &loan->layout, 2, (Part){0, planes});
    sweep_planes(run, &stack);
}

static void run_sheets(Run *run) {
    const Job *job = run->job;
    const Detail *detail = detail_of(run);
    const Layout *layout = &run->plan->layout;
    Stack sheets = stack_of(run, run->buffers[SP_STATE], detail->r, layout, 1, sp_share(job, 1, job->rank));
    Stack planes = stack_of(run, run->buffers[SP_STATE], detail->r, layout, 2, (Part){1, job->size[2] - 2});
    sweep_along_z(run, &sheets, ISA_PICK(sp_begin_z, detail->isa));
    for (int64_t step = 0; step < job->steps && !failed(run->error); step++) {
        if (job->ranks == 1)
            sweep_planes(run, &planes);
        else
            sp_work_on_loan(run, &detail->loan, sheets.r, SP_RETURN_R, sweep_borrowed_planes);
        sweep_along_z(run, &sheets, ISA_PICK(sp_sweep_z, detail->isa));
    }
}

static const Knob knobs[] = {ISA_KNOB, {0}};

const Variant sp_tuned_cpu = {"tuned", BACKEND_CPU, "a line a vector lane, in two cache-sized passes a step",
                              knobs,   plan_sheets, run_sheets,
                              NULL};
