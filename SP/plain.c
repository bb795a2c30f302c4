/* The plain computation that class U is compared with: the time step as docs/sp.md states it. It shares no
 * arithmetic with the variants. */
#include "definition.h"

enum {
    LINES_AT_ONCE = 60000,       /* fills a GPU, and bounds the memory for the eliminated rows */
    KEPT_OF_A_ROW = 2 * SP_WAVES /* two entries right of the diagonal, in each matrix */
};

typedef struct {
    Portion whole;
    Field r;
    double dt;
    double *upper; /* [point of the line][slot][KEPT_OF_A_ROW]; a worker's slot is its first line */
    int64_t first_line, lines;
} Step;

PORTABLE double sound_of(Flow flow) {
    return sqrt(1.4 * flow.p * flow.volume);
}

PORTABLE void set(double r[SP_COMPONENTS], double r1, double r2, double r3, double r4, double r5) {
    r[0] = r1;
    r[1] = r2;
    r[2] = r3;
    r[3] = r4;
    r[4] = r5;
}

SPAN_KERNEL(sp_plain_rhs, Step) {
    const double b = sqrt(0.5), dt = args->dt;
    FOR_SPAN(task, span) {
        Point point = point_in(&args->whole.interior, task);
        double r[SP_COMPONENTS], u[SP_COMPONENTS];
        residual_at(&args->whole, point, r);
        set(r, dt * r[0], dt * r[1], dt * r[2], dt * r[3], dt * r[4]);
        fetch(&args->whole.state, place_in(&args->whole.state, point), u);
        Flow flow = flow_of(u);
        const double *v = flow.v, c = sound_of(flow);
        double t = 0.4 * (flow.q * r[0] - v[0] * r[1] - v[1] * r[2] - v[2] * r[3] + r[4]) / (c * c);
        double f = b * (v[0] * r[0] - r[1]) * flow.volume, g = b * c * t * flow.volume;
        set(r, r[0] - t, (r[3] - v[2] * r[0]) * flow.volume, (v[1] * r[0] - r[2]) * flow.volume, g - f,
            g + f);
        put(&args->r, place_in(&args->r, point), r);
    }
}

/* What a point puts into the matrices of a line along d. */
typedef struct {
    double k, w[SP_WAVES];
} Speeds;

PORTABLE Speeds speeds_at(const Field *state, Point point, int d) {
    double u[SP_COMPONENTS];
    fetch(state, place_in(state, point), u);
    Flow flow = flow_of(u);
    double v = flow.v[d], c = sound_of(flow);
    Speeds speeds = {delta_of(d) + 0.196 * flow.volume, {v, v + c, v - c}};
    return speeds;
}

/* The row of interior point i in one matrix; `near` holds the points i - 1, i and i + 1. */
PORTABLE void matrix_row(const Step *step, int d, int64_t i, const Speeds near[3], int wave, double row[5]) {
    const Grid *grid = &step->whole.grid;
    double cells = grid->cells[d], dt = step->dt;
    SP_UNROLL for (int offset = -2; offset <= 2; offset++) {
        row[2 + offset] = dt * 0.25 * dissipation_entry(grid, d, i, offset);
    }
    row[1] += dt * cells * (-near[0].w[wave] / 2 - near[0].k * cells);
    row[2] += 1 + 2 * dt * near[1].k * cells * cells;
    row[3] += dt * cells * (near[2].w[wave] / 2 - near[2].k * cells);
}

PORTABLE double *upper_of(const Step *step, int64_t slot, int64_t i, int wave, int column) {
    return step->upper + (i * step->lines + slot) * KEPT_OF_A_ROW + 2 * wave + column;
}

/* Gaussian elimination of a line's three matrices, leaving 1 on the diagonal. Index 0 of `upper` and `y` is
 * the row before last, and index 1 the last. */
PORTABLE void eliminate_line(const Step *step, int64_t slot, Point point, int d) {
    double upper[2][SP_WAVES][2] = {{{0}}}, y[2][SP_COMPONENTS] = {{0}};
    Speeds near[3] = {{0, {0}}};
    for (int64_t next = 0; next < step->whole.grid.size[d]; next++) {
        point.index[d] = next;
        near[0] = near[1];
        near[1] = near[2];
        near[2] = speeds_at(&step->whole.state, point, d);
        if (next < 2)
            continue;
        point.index[d] = next - 1;
        double row[SP_WAVES][5], scale[SP_WAVES], r[SP_COMPONENTS];
        FOR_WAVES(wave) {
            double *a = row[wave], *older = upper[0][wave], *last = upper[1][wave];
            matrix_row(step, d, next - 1, near, wave, a);
            a[1] -= a[0] * older[0];
            scale[wave] = 1 / (a[2] - a[0] * older[1] - a[1] * last[0]);
            older[0] = last[0];
            older[1] = last[1];
            *upper_of(step, slot, next - 1, wave, 0) = last[0] = (a[3] - a[1] * last[1]) * scale[wave];
            *upper_of(step, slot, next - 1, wave, 1) = last[1] = a[4] * scale[wave];
        }
        fetch(&step->r, place_in(&step->r, point), r);
        FOR_COMPONENTS(m) {
            const double *a = row[sp_wave_of(m)];
            r[m] = (r[m] - a[0] * y[0][m] - a[1] * y[1][m]) * scale[sp_wave_of(m)];
            y[0][m] = y[1][m];
            y[1][m] = r[m];
        }
        put(&step->r, place_in(&step->r, point), r);
    }
}

PORTABLE void update_state(const Field *state, Point point, const double r[SP_COMPONENTS]) {
    double u[SP_COMPONENTS];
    fetch(state, place_in(state, point), u);
    Flow flow = flow_of(u);
    const double *v = flow.v, b = sqrt(0.5), c = sound_of(flow), rho = u[0];
    double t = b * rho * (r[3] + r[4]) / c, f = r[2] + t, g = b * rho * (r[3] - r[4]);
    set(u, u[0] + f, u[1] + (v[0] * f - rho * r[1]), u[2] + (v[1] * f + rho * r[0]), u[3] + (v[2] * f + g),
        u[4] + (rho * (v[1] * r[0] - v[0] * r[1]) + flow.q * f + 2.5 * c * c * t + v[2] * g));
    put(state, place_in(state, point), u);
}

/* The phases that follow the solve along d, at one point. */
PORTABLE void finish_point(const Step *step, Point point, int d, double r[SP_COMPONENTS]) {
    const double b = sqrt(0.5), s = (r[3] + r[4]) / 2;
    if (d == 2) {
        update_state(&step->whole.state, point, r);
        return;
    }
    if (d == 0)
        set(r, -r[1], r[0], b * (r[3] - r[4]), s - b * r[2], s + b * r[2]);
    else
        set(r, b * (r[3] - r[4]), -r[2], r[1], s - b * r[0], s + b * r[0]);
    put(&step->r, place_in(&step->r, point), r);
}

PORTABLE void substitute_line(const Step *step, int64_t slot, Point point, int d) {
    double next[SP_COMPONENTS] = {0}, beyond[SP_COMPONENTS] = {0}, x[SP_COMPONENTS];
    for (int64_t i = step->whole.grid.size[d] - 2; i > 0; i--) {
        point.index[d] = i;
        fetch(&step->r, place_in(&step->r, point), x);
        FOR_COMPONENTS(m) {
            x[m] -= *upper_of(step, slot, i, sp_wave_of(m), 0) * next[m] +
                    *upper_of(step, slot, i, sp_wave_of(m), 1) * beyond[m];
            beyond[m] = next[m];
            next[m] = x[m];
        }
        finish_point(step, point, d, x);
    }
}

PORTABLE void solve_lines(const Step *step, Span span, int d) {
    int fast = d == 0 ? 1 : 0, slow = d == 2 ? 1 : 2;
    int64_t width = step->whole.grid.size[fast] - 2;
    FOR_SPAN(line, span) {
        Point point = {{0}};
        point.index[fast] = 1 + (step->first_line + line) % width;
        point.index[slow] = 1 + (step->first_line + line) / width;
        eliminate_line(step, span.first, point, d);
        substitute_line(step, span.first, point, d);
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

static int64_t lines_along(const Job *job, int d) {
    return (job->size[(d + 1) % 3] - 2) * (job->size[(d + 2) % 3] - 2);
}

int64_t sp_plain_upper_bytes(const Job *job) {
    int64_t most = 0;
    for (int d = 0; d < 3; d++)
        most = max64(most, min64(lines_along(job, d), LINES_AT_ONCE) * job->size[d]);
    return most * KEPT_OF_A_ROW * (int64_t)sizeof(double);
}

void sp_plain_steps(Run *run, const Portion *whole, Field r, double *upper) {
    const Kernel *const solves[3] = {&sp_plain_x, &sp_plain_y, &sp_plain_z};
    const Job *job = run->job;
    Step step = {.whole = *whole, .r = r, .dt = job->dt};
    step.upper = upper;
    for (int64_t done = 0; done < job->steps && !failed(run->error); done++) {
        run_span(run, &sp_plain_rhs, &step, points_in(whole->interior));
        for (int d = 0; d < 3; d++)
            for (step.first_line = 0; step.first_line < lines_along(job, d); step.first_line += step.lines) {
                step.lines = min64(lines_along(job, d) - step.first_line, LINES_AT_ONCE);
                run_span(run, solves[d], &step, step.lines);
            }
    }
}

#endif
