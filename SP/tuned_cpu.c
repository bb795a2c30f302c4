/* The tuned CPU variant: two passes over memory a step, each a sheet at a time, so that a sheet stays in a
 * core's own cache. The first pass takes planes of one z and does all that runs along x and y. The second
 * takes sheets of one y, finishes the step along z, and at once begins the next with the z term of L. So no
 * sheet ever needs a neighbour. */
#include <omp.h>

#include "problem.h"
#include "sheet.h"

typedef struct {
    Isa isa;
    int64_t r, work, work_bytes; /* offsets in the scratch, and a thread's share of the second */
} Detail;

typedef struct {
    Run *run;
    Isa isa;
    SpScheme scheme;
    int64_t columns, bands;
} Sweeper;

static int64_t lanes_of(Isa isa) {
    return isa_vector_bytes(isa) / (int64_t)sizeof(double);
}

static void plan_sheets(Plan *plan) {
    const int64_t *size = plan->job->size;
    Detail *detail = PLAN_DETAIL(Detail, plan);
    detail->isa = plan_isa(plan);
    int64_t lanes = lanes_of(detail->isa), pitch = round_up(size[0], lanes), row = SP_COMPONENTS * pitch;
    int64_t plane = row * ((round_up(size[1] - 2, lanes) + 2) | 1);
    plan->layout = (Layout){lanes - 1, {1, row, plane, pitch}, lanes + plane * size[2]};
    int64_t longest = max64(size[0], max64(size[1], size[2]));
    detail->r = plan_scratch(plan, plan->layout.length * (int64_t)sizeof(double));
    detail->work_bytes = round_up((longest + lanes) * SP_WORK_VECTORS * isa_vector_bytes(detail->isa), 4096);
    detail->work = plan_scratch(plan, detail->work_bytes * plan->device->threads);
}

static Sheet sheet_at(const Sweeper *sweeper, int across, int64_t index) {
    const Run *run = sweeper->run;
    const Layout *layout = &run->plan->layout;
    const Detail *detail = PLAN_DETAIL(const Detail, run->plan);
    int64_t at = layout->origin + 1 + index * layout->stride[across];
    return (Sheet){.scheme = &sweeper->scheme,
                   .state = (double *)run->buffers[SP_STATE] + at,
                   .r = (double *)(run->scratch + detail->r) + at,
                   .forcing = (const double *)run->buffers[SP_FORCING] + at,
                   .pitch = layout->stride[3],
                   .step = layout->stride[3 - across],
                   .next = layout->stride[across],
                   .work =
                       (double *)(run->scratch + detail->work + omp_get_thread_num() * detail->work_bytes)};
}

static Part my_share(int64_t tasks) {
    return part_of(tasks, omp_get_num_threads(), omp_get_thread_num());
}

static void sweep_planes(const Sweeper *sweeper) {
    int64_t planes = sweeper->scheme.size[2] - 2;
#pragma omp parallel
    {
        int64_t spare = planes % omp_get_num_threads();
        Part bands = my_share(spare * sweeper->bands), whole = my_share(planes - spare),
             columns = my_share(spare * sweeper->columns);
        for (int64_t task = bands.offset; task < bands.offset + bands.extent; task++) {
            Sheet plane = sheet_at(sweeper, 2, 1 + task / sweeper->bands);
            ISA_PICK(sp_sweep_x, sweeper->isa)(&plane, (Part){task % sweeper->bands, 1});
        }
        for (int64_t task = whole.offset; task < whole.offset + whole.extent; task++) {
            Sheet plane = sheet_at(sweeper, 2, 1 + spare + task);
            ISA_PICK(sp_sweep_x, sweeper->isa)(&plane, (Part){0, sweeper->bands});
            ISA_PICK(sp_sweep_y, sweeper->isa)(&plane, (Part){0, sweeper->columns});
        }
        if (spare) {
#pragma omp barrier
        }
        for (int64_t task = columns.offset; task < columns.offset + columns.extent; task++) {
            Sheet plane = sheet_at(sweeper, 2, 1 + task / sweeper->columns);
            ISA_PICK(sp_sweep_y, sweeper->isa)(&plane, (Part){task % sweeper->columns, 1});
        }
    }
}

static void sweep_depth(const Sweeper *sweeper, bool finish, bool begin) {
#pragma omp parallel for schedule(static)
    for (int64_t task = 0; task < (sweeper->scheme.size[1] - 2) * sweeper->columns; task++) {
        Sheet sheet = sheet_at(sweeper, 1, 1 + task / sweeper->columns);
        ISA_PICK(sp_sweep_z, sweeper->isa)(&sheet, (Part){task % sweeper->columns, 1}, finish, begin);
    }
}

static void run_sheets(Run *run) {
    const Job *job = run->job;
    Isa isa = PLAN_DETAIL(const Detail, run->plan)->isa;
    Sweeper sweeper = {run, isa, sp_scheme(job->size, job->dt), divide_up(job->size[0] - 2, lanes_of(isa)),
                       divide_up(job->size[1] - 2, lanes_of(isa))};
    for (int64_t step = 0; step <= job->steps; step++) {
        run_phase(run, "zsolve+tzetar+add+rhs");
        sweep_depth(&sweeper, step > 0, step < job->steps);
        if (step == job->steps)
            break;
        run_phase(run, "rhs+txinvr+xsolve+ninvr+ysolve+pinvr");
        sweep_planes(&sweeper);
    }
}

static const Knob knobs[] = {ISA_KNOB, {0}};

const Variant sp_tuned_cpu = {"tuned", BACKEND_CPU, "a line a vector lane, in two cache-sized passes a step",
                              knobs,   plan_sheets, run_sheets,
                              NULL};
