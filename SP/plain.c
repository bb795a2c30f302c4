/* The plain computation that class U is compared with: the time step as docs/sp.md states it. It shares no
 * arithmetic with the variants. */
#include "verify.h"

enum {
    LINES_AT_ONCE = 60000,       /* fills a GPU, and bounds the memory for the eliminated rows */
    KEPT_OF_A_ROW = 2 * SP_WAVES /* two entries right of the diagonal, in each matrix */
};

typedef struct {
    Portion whole;
    Field r;
    double dt;
    void *upper; /* KEPT_OF_A_ROW Reals for each worker and point of its line */
    int64_t worker_step, point_step;
    int64_t first_row; /* a row is the lines that lie side by side */
} Step;

PORTABLE Real sound_of(Flow flow) {
    Real squared = 1.4 * flow.p * flow.volume, sound = squared;
    FOR_LANES(lane)
        LANE(sound, lane) = sqrt(LANE(squared, lane));
    return sound;
}

PORTABLE void set(Real r[SP_COMPONENTS], Real r1, Real r2, Real r3, Real r4, Real r5) {
    r[0] = r1;
    r[1] = r2;
    r[2] = r3;
    r[3] = r4;
    r[4] = r5;
}

SPAN_KERNEL(sp_plain_rhs, Step) {
    const double b = sqrt(0.5), dt = args->dt;
    FOR_BOX(stretch, span, args->whole.interior) {
        Points points = points_at(&args->whole.interior, stretch);
        Real r[SP_COMPONENTS], u[SP_COMPONENTS];
        residual_at(&args->whole, points, r);
        set(r, dt * r[0], dt * r[1], dt * r[2], dt * r[3], dt * r[4]);
        fetch(&args->whole.state, points, u);
        Flow flow = flow_of(u);
        const Real *v = flow.v, c = sound_of(flow);
        Real t = 0.4 * (flow.q * r[0] - v[0] * r[1] - v[1] * r[2] - v[2] * r[3] + r[4]) / (c * c);
        Real f = b * (v[0] * r[0] - r[1]) * flow.volume, g = b * c * t * flow.volume;
        set(r, r[0] - t, (r[3] - v[2] * r[0]) * flow.volume, (v[1] * r[0] - r[2]) * flow.volume, g - f,
            g + f);
        put(&args->r, points, r);
    }
}

/* What a point puts into the matrices of a line along d. */
typedef struct {
    Real k, v, c;
} Speeds;

PORTABLE Speeds speeds_at(const Field *state, Points points, int d, int64_t i) {
    Real u[SP_COMPONENTS];
    points.index[d] = i;
    fetch(state, points, u);
    Flow flow = flow_of(u);
    Real v = flow.v[d], c = sound_of(flow);
    Speeds speeds = {delta_of(d) + 0.196 * flow.volume, v, c};
    return speeds;
}

PORTABLE Real speed_of(Speeds speeds, int wave) {
    return wave == 0 ? speeds.v : wave == 1 ? speeds.v + speeds.c : speeds.v - speeds.c;
}

/* The row of interior point i in one matrix, from the points i - 1, i and i + 1. */
PORTABLE void matrix_row(const Step *step, int d, int64_t i, Speeds before, Speeds here, Speeds after,
                         int wave, Real row[5]) {
    const Grid *grid = &step->whole.grid;
    double cells = grid->cells[d], dt = step->dt;
    UNROLLED
    for (int offset = -2; offset <= 2; offset++) {
        row[2 + offset] = in_every_lane(dt * 0.25 * dissipation_entry(grid, d, i, offset));
    }
    row[1] += dt * cells * (-speed_of(before, wave) / 2 - before.k * cells);
    row[2] += 1 + 2 * dt * here.k * cells * cells;
    row[3] += dt * cells * (speed_of(after, wave) / 2 - after.k * cells);
}

PORTABLE Real *upper_of(const Step *step, int64_t worker, int64_t i, int wave, int column) {
    return (Real *)step->upper + (i * step->point_step + worker * step->worker_step) * KEPT_OF_A_ROW +
           2 * wave + column;
}

/* Gaussian elimination of a line's three matrices, leaving 1 on the diagonal. Index 0 of `upper` and `y` is
 * the row before last, and index 1 the last. */
PORTABLE void eliminate_line(const Step *step, int64_t worker, Points points, int d) {
    Real upper[2][SP_WAVES][2], y[2][SP_COMPONENTS];
    FOR_WAVES(wave)
        upper[0][wave][0] = upper[0][wave][1] = upper[1][wave][0] = upper[1][wave][1] = in_every_lane(0);
    FOR_COMPONENTS(m)
        y[0][m] = y[1][m] = in_every_lane(0);
    Speeds before = speeds_at(&step->whole.state, points, d, 0),
           here = speeds_at(&step->whole.state, points, d, 1);
    for (int64_t i = 1; i < step->whole.grid.size[d] - 1; i++) {
        Speeds after = speeds_at(&step->whole.state, points, d, i + 1);
        points.index[d] = i;
        Real row[SP_WAVES][5], scale[SP_WAVES], r[SP_COMPONENTS];
        FOR_WAVES(wave) {
            Real *a = row[wave], *older = upper[0][wave], *last = upper[1][wave];
            matrix_row(step, d, i, before, here, after, wave, a);
            a[1] -= a[0] * older[0];
            scale[wave] = 1 / (a[2] - a[0] * older[1] - a[1] * last[0]);
            older[0] = last[0];
            older[1] = last[1];
            *upper_of(step, worker, i, wave, 0) = last[0] = (a[3] - a[1] * last[1]) * scale[wave];
            *upper_of(step, worker, i, wave, 1) = last[1] = a[4] * scale[wave];
        }
        fetch(&step->r, points, r);
        FOR_COMPONENTS(m) {
            const Real *a = row[sp_wave_of(m)];
            r[m] = (r[m] - a[0] * y[0][m] - a[1] * y[1][m]) * scale[sp_wave_of(m)];
            y[0][m] = y[1][m];
            y[1][m] = r[m];
        }
        put(&step->r, points, r);
        before = here;
        here = after;
    }
}

PORTABLE void update_state(const Field *state, Points points, const Real r[SP_COMPONENTS]) {
    Real u[SP_COMPONENTS];
    fetch(state, points, u);
    Flow flow = flow_of(u);
    const double b = sqrt(0.5);
    const Real *v = flow.v, c = sound_of(flow), rho = u[0];
    Real t = b * rho * (r[3] + r[4]) / c, f = r[2] + t, g = b * rho * (r[3] - r[4]);
    set(u, u[0] + f, u[1] + (v[0] * f - rho * r[1]), u[2] + (v[1] * f + rho * r[0]), u[3] + (v[2] * f + g),
        u[4] + (rho * (v[1] * r[0] - v[0] * r[1]) + flow.q * f + 2.5 * c * c * t + v[2] * g));
    put(state, points, u);
}

/* The phases that follow the solve along d, at one point. */
PORTABLE void finish_point(const Step *step, Points points, int d, Real r[SP_COMPONENTS]) {
    const double b = sqrt(0.5);
    const Real s = (r[3] + r[4]) / 2;
    if (d == 2) {
        update_state(&step->whole.state, points, r);
        return;
    }
    if (d == 0)
        set(r, -r[1], r[0], b * (r[3] - r[4]), s - b * r[2], s + b * r[2]);
    else
        set(r, b * (r[3] - r[4]), -r[2], r[1], s - b * r[0], s + b * r[0]);
    put(&step->r, points, r);
}

PORTABLE void substitute_line(const Step *step, int64_t worker, Points points, int d) {
    Real next[SP_COMPONENTS], beyond[SP_COMPONENTS], x[SP_COMPONENTS];
    FOR_COMPONENTS(m)
        next[m] = beyond[m] = in_every_lane(0);
    for (int64_t i = step->whole.grid.size[d] - 2; i > 0; i--) {
        points.index[d] = i;
        fetch(&step->r, points, x);
        FOR_COMPONENTS(m) {
            x[m] -= *upper_of(step, worker, i, sp_wave_of(m), 0) * next[m] +
                    *upper_of(step, worker, i, sp_wave_of(m), 1) * beyond[m];
            beyond[m] = next[m];
            next[m] = x[m];
        }
        finish_point(step, points, d, x);
    }
}

PORTABLE void solve_lines(const Step *step, Span span, int d) {
    int fast = d == 0 ? 1 : 0, slow = d == 2 ? 1 : 2;
    FOR_STRETCHES(lines, span, step->whole.grid.size[fast] - 2, LANES) {
        Points points = {{0}, fast, lines.column + lines.count};
        points.index[fast] = 1 + lines.column;
        points.index[slow] = 1 + step->first_row + lines.row;
        eliminate_line(step, span.worker, points, d);
        substitute_line(step, span.worker, points, d);
    }
}

SPAN_KERNEL(sp_plain_x, Step) {
    solve_lines(args, span, 0);
}

SPAN_KERNEL(sp_plain_y, Step) {
    solve_lines(args, span, 1);
}

SPAN_KERNEL(sp_plain_z, Step) {
    solve_lines(args, span, 2);
}

#if HOST_PASS

/* The lines along d: so many side by side, in so many rows, of which a launch takes `at_once`. */
typedef struct {
    int64_t width, rows, at_once, workers;
} Lines;

static Lines lines_along(const Run *run, int d) {
    const int64_t *size = run->job->size;
    Lines lines = {size[d == 0 ? 1 : 0] - 2, size[d == 2 ? 1 : 2] - 2};
    lines.at_once = min64(divide_up(LINES_AT_ONCE, lines.width), lines.rows);
    lines.workers = lines.at_once * lines.width;
    if (run->device->backend == BACKEND_CPU)
        lines.workers = min64(lines.workers, run->device->threads);
    return lines;
}

static int64_t upper_bytes(const Run *run) {
    int64_t most = 0;
    for (int d = 0; d < 3; d++)
        most = max64(most, lines_along(run, d).workers * run->job->size[d]);
    return most * KEPT_OF_A_ROW *
           (run->device->backend == BACKEND_CPU ? isa_vector_bytes(run->plan->isa) : 8);
}

static void take_steps(Run *run, Step step) {
    const Kernel *const solves[3] = {&sp_plain_x, &sp_plain_y, &sp_plain_z};
    for (int64_t done = 0; done < run->job->steps && !failed(run->error); done++) {
        run_span(run, &sp_plain_rhs, &step, points_in(step.whole.interior));
        for (int d = 0; d < 3; d++) {
            Lines lines = lines_along(run, d);
            /* A GPU's threads read best side by side, and a CPU's far apart. */
            bool gpu = run->device->backend == BACKEND_CUDA;
            step.worker_step = gpu ? 1 : run->job->size[d];
            step.point_step = gpu ? lines.workers : 1;
            for (step.first_row = 0; step.first_row < lines.rows; step.first_row += lines.at_once)
                run_span(run, solves[d], &step,
                         min64(lines.rows - step.first_row, lines.at_once) * lines.width);
        }
    }
}

/* It works in the job's own memory wherever that is large enough, so that a grid which fills the device can
 * be verified too. The forcing term is then made again. */
Norms sp_plain_squares(Run *run) {
    enum { STATE, FORCING, R, UPPER, ARRAYS };
    Job alone = *run->job;
    alone.rank = 0;
    alone.ranks = 1;
    int64_t row = SP_COMPONENTS * alone.size[0], plane = row * alone.size[1];
    Layout layout = {0, {1, row, plane, alone.size[0]}, plane * alone.size[2]};
    int64_t field_bytes = layout.length * (int64_t)sizeof(double);
    const int64_t needed[ARRAYS] = {field_bytes, field_bytes, field_bytes, upper_bytes(run)};
    const int64_t at_hand[ARRAYS] = {run->plan->buffers[SP_STATE].bytes, run->plan->buffers[SP_FORCING].bytes,
                                     run->plan->scratch_bytes};
    void *arrays[ARRAYS] = {run->buffers[SP_STATE], run->buffers[SP_FORCING], run->scratch};
    for (int i = 0; i < ARRAYS; i++)
        if (needed[i] > at_hand[i])
            arrays[i] = device_allocate(run->device, needed[i], run->error);

    Portion whole = sp_portion(&alone, run->device, arrays[STATE], arrays[FORCING], layout);
    sp_start(run, &whole);
    take_steps(run, (Step){.whole = whole, .r = {arrays[R], layout}, .dt = alone.dt, .upper = arrays[UPPER]});
    Norms sums = sp_squares(run, &whole);
    sp_generate(run);
    for (int i = 0; i < ARRAYS; i++)
        if (needed[i] > at_hand[i])
            device_free(run->device, arrays[i]);
    return sums;
}

#endif
