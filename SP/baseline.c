/* The textbook SP: one kernel for each of NPB's nine phases, under the box mapping. A thread of a point-wise
 * phase takes a point. A thread of a solve takes one of a line's three matrices: its x and y name the line,
 * and its z the matrix. */
#include "harness/mapping.h"
#include "physics.h"
#include "problem.h"

typedef struct {
    SpScheme scheme;
    Layout layout;
    double *state, *r;
    const double *forcing;
    double *near, *far; /* the eliminated rows, with a matrix in the place of a component */
} Arrays;

PORTABLE Five load(const Arrays *arrays, const double *field, int64_t at) {
    Five five;
    FOR_COMPONENTS(m) {
        five.at[m] = field[at + m * arrays->layout.stride[3]];
    }
    return five;
}

PORTABLE void store(const Arrays *arrays, double *field, int64_t at, Five five) {
    FOR_COMPONENTS(m) {
        field[at + m * arrays->layout.stride[3]] = five.at[m];
    }
}

/* Where this thread's point lies in a field; false for an idle thread. */
PORTABLE bool find_point(const Arrays *arrays, Place place, int64_t *at) {
    const int64_t *size = arrays->scheme.size;
    Shape point;
    if (!map_box(place, shape_of(size[0], size[1], size[2]), &point))
        return false;
    *at = sp_index(&arrays->layout, point.x, point.y, point.z);
    return true;
}

PORTABLE Flux flux_at(const Arrays *arrays, int64_t at, int axis) {
    Five u = load(arrays, arrays->state, at);
    return sp_flux(u, sp_silent_gas(u), &arrays->scheme, axis);
}

KERNEL(sp_rhs_phase, Arrays) {
    int64_t at;
    if (!find_point(args, place, &at))
        return;
    Shape point = point_of(place);
    const int64_t index[3] = {point.x, point.y, point.z};
    Five sum = load(args, args->forcing, at);
    FOR_AXES(axis) {
        int64_t stride = args->layout.stride[axis];
        sum = sp_add_differences(sum, flux_at(args, at - stride, axis), flux_at(args, at, axis),
                                 flux_at(args, at + stride, axis));
        UNROLLED
        for (int offset = -SP_HALO; offset <= SP_HALO; offset++) {
            double weight = sp_damping_weight(index[axis], args->scheme.size[axis], offset);
            if (weight != 0)
                sum = sp_add_multiple(sum, weight, load(args, args->state, at + offset * stride));
        }
    }
    store(args, args->r, at, sum);
}

KERNEL(sp_txinvr_phase, Arrays) {
    int64_t at;
    if (find_point(args, place, &at))
        store(args, args->r, at, sp_txinvr(load(args, args->r, at), sp_gas(load(args, args->state, at))));
}

KERNEL(sp_ninvr_phase, Arrays) {
    int64_t at;
    if (find_point(args, place, &at))
        store(args, args->r, at, sp_ninvr(load(args, args->r, at)));
}

KERNEL(sp_pinvr_phase, Arrays) {
    int64_t at;
    if (find_point(args, place, &at))
        store(args, args->r, at, sp_pinvr(load(args, args->r, at)));
}

KERNEL(sp_tzetar_phase, Arrays) {
    int64_t at;
    if (find_point(args, place, &at))
        store(args, args->r, at, sp_tzetar(load(args, args->r, at), sp_gas(load(args, args->state, at))));
}

KERNEL(sp_add_phase, Arrays) {
    int64_t at;
    if (find_point(args, place, &at))
        store(args, args->state, at,
              sp_add(load(args, args->state, at), load(args, args->r, at), &args->scheme));
}

PORTABLE Column column_at(const Arrays *arrays, int64_t at, int axis, int wave) {
    Gas gas = sp_gas(load(arrays, arrays->state, at));
    return sp_column(gas.inverse_density, gas.velocity[axis], gas.sound, &arrays->scheme, axis, wave);
}

/* The line along `axis` that starts at the boundary point `start`. */
PORTABLE void solve_line(const Arrays *arrays, int64_t start, int axis, int wave) {
    int64_t stride = arrays->layout.stride[axis], apart = arrays->layout.stride[3];
    int64_t last = arrays->scheme.size[axis] - 2;
    int first_component = wave ? wave + 2 : 0, stop_component = wave + 3;
    double *near = arrays->near + wave * apart, *far = arrays->far + wave * apart;

    Column before = {0, 0, 0}, here = column_at(arrays, start + stride, axis, wave);
    Factors row = {0, 0, 0}, previous = row;
    for (int64_t i = 1, at = start + stride; i <= last; i++, at += stride) {
        Column after = column_at(arrays, at + stride, axis, wave);
        Factors next =
            sp_eliminate(before.below, here.diagonal - (i == 1 || i == last), after.above, row, previous);
        previous = row;
        row = next;
        before = here;
        here = after;
        near[at] = row.near;
        far[at] = row.far;
        for (int m = first_component; m < stop_component; m++) {
            double *r = arrays->r + at + m * apart;
            *r = sp_forward(row, *r, i > 1 ? r[-stride] : 0, i > 2 ? r[-2 * stride] : 0);
        }
    }
    for (int64_t i = last - 1, at = start + i * stride; i > 0; i--, at -= stride)
        for (int m = first_component; m < stop_component; m++) {
            double *r = arrays->r + at + m * apart;
            *r = sp_backward(near[at], far[at], *r, r[stride], i < last - 1 ? r[2 * stride] : 0);
        }
}

/* The box of a solve: the two other axes, and the matrices as the interior of a third. */
PORTABLE Shape box_of_lines(const int64_t size[3], int axis) {
    return shape_of(size[axis == 0 ? 1 : 0], size[axis == 2 ? 1 : 2], SP_WAVES + 2);
}

PORTABLE void solve(const Arrays *arrays, Place place, int axis) {
    const int64_t *stride = arrays->layout.stride;
    Shape task;
    if (map_box(place, box_of_lines(arrays->scheme.size, axis), &task))
        solve_line(arrays,
                   arrays->layout.origin + task.x * stride[axis == 0 ? 1 : 0] +
                       task.y * stride[axis == 2 ? 1 : 2],
                   axis, (int)task.z - 1);
}

KERNEL(sp_xsolve_phase, Arrays) {
    solve(args, place, 0);
}

KERNEL(sp_ysolve_phase, Arrays) {
    solve(args, place, 1);
}

KERNEL(sp_zsolve_phase, Arrays) {
    solve(args, place, 2);
}

#if HOST_PASS

enum { POINTWISE = -1 };

static const struct {
    const char *name;
    const Kernel *kernel;
    int axis;
} phases[] = {
    {"rhs", &sp_rhs_phase, POINTWISE}, {"txinvr", &sp_txinvr_phase, POINTWISE},
    {"xsolve", &sp_xsolve_phase, 0},   {"ninvr", &sp_ninvr_phase, POINTWISE},
    {"ysolve", &sp_ysolve_phase, 1},   {"pinvr", &sp_pinvr_phase, POINTWISE},
    {"zsolve", &sp_zsolve_phase, 2},   {"tzetar", &sp_tzetar_phase, POINTWISE},
    {"add", &sp_add_phase, POINTWISE},
};

static const Knob knobs[] = {
    {"block", KNOB_SHAPE,
     "1,8,32,64,128,256,8x4,8x8,16x2,16x4,16x8,16x16,32x2,32x4,32x8,64x2,64x4,8x4x2,8x8x4,16x4x2,32x2x2,"
     "32x4x2",
     "phases", "threads in a block"},
    {"grid", KNOB_SHAPE, "", "phases",
     "blocks in a launch; one that is too small is launched again at further offsets"},
    {0},
};

typedef struct {
    int64_t r, near, far;
} Offsets;

static Shape interior_of_phase(const Job *job, int phase) {
    int axis = phases[phase].axis;
    Shape box = axis == POINTWISE ? shape_of(job->size[0], job->size[1], job->size[2])
                                  : box_of_lines(job->size, axis);
    return shape_of(box.x - 2, box.y - 2, box.z - 2);
}

static void plan_baseline(Plan *plan) {
    const Job *job = plan->job;
    if (job->ranks > 1) {
        error_set(plan->error, EXIT_USAGE,
                  "SP's baseline runs in one process; use --variant tuned for %d ranks", job->ranks);
        return;
    }
    int64_t plane = job->size[0] * job->size[1], points = plane * job->size[2];
    plan->layout = (Layout){0, {1, job->size[0], plane, points}, SP_COMPONENTS * points};
    int64_t array_bytes = points * (int64_t)sizeof(double);
    Offsets *offsets = PLAN_DETAIL(Offsets, plan);
    offsets->r = plan_scratch(plan, SP_COMPONENTS * array_bytes);
    offsets->near = plan_scratch(plan, SP_WAVES * array_bytes);
    offsets->far = plan_scratch(plan, SP_WAVES * array_bytes);

    Shape block = plan_shape(plan, "block", shape_of(32, 4, 1));
    Shape grid = plan_shape(plan, "grid", covering_grid(interior_of_phase(job, 0), block));
    bool grid_given = plan_is_given(plan, "grid");
    for (int phase = 0; phase < COUNT_OF(phases); phase++)
        plan_launch(plan,
                    (Launch){.name = phases[phase].name,
                             .kernel = phases[phase].kernel,
                             .grid = grid_given ? grid : covering_grid(interior_of_phase(job, phase), block),
                             .block = block});
}

static void run_baseline(Run *run) {
    const Job *job = run->job;
    const Offsets *offsets = PLAN_DETAIL(const Offsets, run->plan);
    Arrays arrays = {.scheme = sp_scheme(job->size, job->dt),
                     .layout = run->plan->layout,
                     .state = run->buffers[SP_STATE],
                     .forcing = run->buffers[SP_FORCING],
                     .r = (double *)(run->scratch + offsets->r),
                     .near = (double *)(run->scratch + offsets->near),
                     .far = (double *)(run->scratch + offsets->far)};
    for (int64_t step = 0; step < job->steps && !failed(run->error); step++)
        for (int phase = 0; phase < COUNT_OF(phases); phase++) {
            run_phase(run, phases[phase].name);
            run_cover(run, phase, &arrays, shape_of(1, 1, 1), interior_of_phase(job, phase));
        }
}

ON_BOTH_BACKENDS(sp_baseline, .name = "baseline",
                 .summary = "a kernel for each of NPB's nine phases, a thread a point or a matrix",
                 .knobs = knobs, .plan = plan_baseline, .run = run_baseline);

#endif
