/* The problem as docs/sp.md states it, formula by formula. The generator and the verifier use this, and the
 * variants use physics.h, so neither can hide a mistake of the other's. */
#pragma once

#include <math.h>

#include "problem.h"

/* A field in a back end's memory, with what it takes to find a point in it. */
typedef struct {
    double *values;
    Layout layout;
} Field;

typedef struct {
    int64_t size[3];
    double cells[3]; /* 1 / h */
} Grid;

typedef struct {
    int64_t index[3];
} Point;

typedef struct {
    Part along[3];
} Box;

typedef struct {
    double volume; /* 1 / rho */
    double v[3], q, p;
} Flow;

static inline Grid grid_of(const Job *job) {
    Grid grid;
    for (int d = 0; d < 3; d++) {
        grid.size[d] = job->size[d];
        grid.cells[d] = (double)(job->size[d] - 1);
    }
    return grid;
}

static inline int64_t points_in(Box box) {
    return box.along[0].extent * box.along[1].extent * box.along[2].extent;
}

PORTABLE Point point_in(const Box *box, int64_t number) {
    const Part *along = box->along;
    int64_t row = number / along[0].extent, plane = row / along[1].extent;
    Point point = {{along[0].offset + number - row * along[0].extent,
                    along[1].offset + row - plane * along[1].extent, along[2].offset + plane}};
    return point;
}

PORTABLE bool is_inside(const Grid *grid, int d, int64_t index) {
    return index > 0 && index < grid->size[d] - 1;
}

PORTABLE bool is_interior(const Grid *grid, Point point) {
    return is_inside(grid, 0, point.index[0]) && is_inside(grid, 1, point.index[1]) &&
           is_inside(grid, 2, point.index[2]);
}

PORTABLE double *place_in(const Field *field, Point point) {
    return field->values + sp_index(&field->layout, point.index[0], point.index[1], point.index[2]);
}

PORTABLE void fetch(const Field *field, const double *place, double u[SP_COMPONENTS]) {
    FOR_COMPONENTS(m) {
        u[m] = place[m * field->layout.stride[3]];
    }
}

PORTABLE void put(const Field *field, double *place, const double u[SP_COMPONENTS]) {
    FOR_COMPONENTS(m) {
        place[m * field->layout.stride[3]] = u[m];
    }
}

/* Component m of U* at coordinates s. */
PORTABLE double exact_at(int m, const double s[3]) {
    const double constant[SP_COMPONENTS] = {2, 1, 2, 2, 5};
    const double quartic[SP_COMPONENTS][3][4] = {
        {{0, 5, 0.02, 0.5}, {0, 3, 0.01, 0.4}, {4, 0.5, 0.03, 0.3}},
        {{0, 1, 0.01, 0.4}, {0, 2, 0.03, 0.3}, {0, 3, 0.02, 0.5}},
        {{2, 0, 0.04, 0.3}, {0, 2, 0.03, 0.5}, {0, 3, 0.05, 0.4}},
        {{2, 0, 0.03, 0.2}, {0, 2, 0.05, 0.1}, {0, 3, 0.04, 0.3}},
        {{4, 0.1, 0.05, 0.1}, {3, 0.4, 0.04, 0.3}, {2, 0.3, 0.03, 0.2}}};
    double sum = constant[m];
    FOR_AXES(d) {
        const double *c = quartic[m][d];
        sum += s[d] * (c[0] + s[d] * (c[1] + s[d] * (c[2] + s[d] * c[3])));
    }
    return sum;
}

PORTABLE void coordinates_of(const Grid *grid, Point point, double s[3]) {
    FOR_AXES(d) {
        s[d] = (double)point.index[d] / grid->cells[d];
    }
}

PORTABLE Flow flow_of(const double u[SP_COMPONENTS]) {
    Flow flow;
    flow.volume = 1 / u[0];
    flow.q = 0;
    FOR_AXES(a) {
        flow.v[a] = u[1 + a] * flow.volume;
        flow.q += flow.v[a] * flow.v[a] / 2;
    }
    flow.p = 0.4 * (u[4] - u[0] * flow.q);
    return flow;
}

PORTABLE double delta_of(int d) {
    return d == 2 ? 1 : 0.75;
}

/* The entry of D in the row of interior point i, for the point `offset` away along d. */
PORTABLE double dissipation_entry(const Grid *grid, int d, int64_t i, int offset) {
    if (offset == 0)
        return is_inside(grid, d, i - 1) && is_inside(grid, d, i + 1) ? 6 : 5;
    return !is_inside(grid, d, i + offset) ? 0 : offset * offset == 1 ? -4 : 1;
}

/* Adds f F_d + w W_d to `sum`. */
PORTABLE void add_fluxes(const double u[SP_COMPONENTS], int d, double f, double w,
                         double sum[SP_COMPONENTS]) {
    Flow flow = flow_of(u);
    double v = flow.v[d], delta = delta_of(d);
    sum[0] += f * u[1 + d] + w * delta * u[0];
    FOR_AXES(a) {
        sum[1 + a] += f * (a == d ? u[1 + a] * v + flow.p : u[1 + a] * v) +
                      w * (delta * u[1 + a] + (a == d ? 0.4 / 3 : 0.1) * flow.v[a]);
    }
    sum[4] += f * (u[4] + flow.p) * v +
              w * (delta * u[4] + 0.1 * (-0.96 * flow.q + v * v * (1.0 / 6) + 1.96 * u[4] * flow.volume));
}

/* Adds L(U) at an interior point to `sum`. */
PORTABLE void add_operator(const Grid *grid, const Field *state, Point point, double sum[SP_COMPONENTS]) {
    const double *centre = place_in(state, point);
    FOR_AXES(d) {
        double cells = grid->cells[d];
        SP_UNROLL for (int offset = -2; offset <= 2; offset++) {
            int64_t index = point.index[d] + offset;
            if (index < 0 || index >= grid->size[d])
                continue;
            double u[SP_COMPONENTS], entry = dissipation_entry(grid, d, point.index[d], offset);
            fetch(state, centre + offset * state->layout.stride[d], u);
            if (offset * offset <= 1)
                add_fluxes(u, d, -offset * cells / 2, (offset ? 1 : -2) * cells * cells, sum);
            FOR_COMPONENTS(m) {
                sum[m] -= 0.25 * entry * u[m];
            }
        }
    }
}

/* U and the forcing term on a slab of a grid, or on all of it. */
typedef struct {
    Grid grid;
    Field state, forcing;
    Box interior; /* the points that have a forcing term */
    Box owned;    /* those, and the boundary points that go with them */
    Box held;     /* those, and the halo */
} Portion;

/* L(U) - L(U*) at an interior point. */
PORTABLE void residual_at(const Portion *portion, Point point, double residual[SP_COMPONENTS]) {
    fetch(&portion->forcing, place_in(&portion->forcing, point), residual);
    add_operator(&portion->grid, &portion->state, point, residual);
}

typedef struct {
    double residual[SP_COMPONENTS], error[SP_COMPONENTS];
    double unphysical; /* how many points lack a positive density and pressure */
} Norms;

BEGIN_C

/* The job's portion for its rank, in arrays laid out alike. */
Portion sp_portion(const Job *job, const Device *device, double *state, double *forcing, Layout layout);

/* That of a run's own buffers. */
Portion sp_portion_of(const Run *run);

/* Writes the initial state and the forcing term. */
void sp_start(Run *run, const Portion *portion);

/* The sums of squares over a portion that the norms are made of. */
Norms sp_squares(Run *run, const Portion *portion);

/* Takes the job's steps on a whole grid. `r` and `upper` are work space. */
void sp_plain_steps(Run *run, const Portion *whole, Field r, double *upper);
int64_t sp_plain_upper_bytes(const Job *job);

END_C
