/* The problem as docs/sp.md states it, formula by formula. The generator and the verifier use this, and the
 * variants use physics.h, so neither can hide a mistake of the other's. */
#pragma once

#include <math.h>

#include "problem.h"

/* The formulas take a point a lane: one on a GPU, and a vector of neighbours on a CPU. */
typedef double Real VECTOR;
typedef Real UnalignedReal __attribute__((aligned(sizeof(double)), may_alias));

enum { LANES = sizeof(Real) / sizeof(double) };

#define FOR_LANES(lane) FOR_UNROLLED(lane, LANES)

/* A field in a back end's memory, with what it takes to find a point in it. */
typedef struct {
    double *values;
    Layout layout;
} Field;

typedef struct {
    int64_t size[3];
    double cells[3]; /* 1 / h */
} Grid;

/* Neighbours along `axis`, from `index` up to `last`. Lanes beyond those, or before the grid, repeat the
 * nearest. */
typedef struct {
    int64_t index[3];
    int axis;
    int64_t last;
} Points;

typedef struct {
    Part along[3];
} Box;

typedef struct {
    Real volume; /* 1 / rho */
    Real v[3], q, p;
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

PORTABLE Points points_at(const Box *box, Stretch stretch) {
    const Part *along = box->along;
    int64_t i = along[0].offset + stretch.column, plane = stretch.row / along[1].extent;
    Points points = {{i, along[1].offset + stretch.row - plane * along[1].extent, along[2].offset + plane},
                     0,
                     i + stretch.count - 1};
    return points;
}

/* The stretches of a span whose tasks are a box's points. */
#define FOR_BOX(stretch, span, box) FOR_STRETCHES(stretch, span, (box).along[0].extent, LANES)

PORTABLE int64_t index_in_lane(Points points, int d, int lane) {
    return d == points.axis ? max64(min64(points.index[d] + lane, points.last), 0) : points.index[d];
}

/* The points `offset` further along d, as far as the grid goes. */
PORTABLE Points shifted(const Grid *grid, Points points, int d, int offset) {
    points.index[d] += offset;
    if (d == points.axis)
        points.last = min64(points.last + offset, grid->size[d] - 1);
    else
        points.index[d] = max64(min64(points.index[d], grid->size[d] - 1), 0);
    return points;
}

PORTABLE bool is_inside(const Grid *grid, int d, int64_t index) {
    return index > 0 && index < grid->size[d] - 1;
}

PORTABLE double *place_in(const Field *field, Points points, int lane) {
    return field->values + sp_index(&field->layout, index_in_lane(points, 0, lane),
                                    index_in_lane(points, 1, lane), index_in_lane(points, 2, lane));
}

/* Whether each component of the points is one vector in memory. */
PORTABLE bool lie_together(const Field *field, Points points) {
    return LANES > 1 && points.axis == 0 && field->layout.stride[0] == 1 && points.index[0] >= 0 &&
           points.index[0] + LANES - 1 <= points.last;
}

PORTABLE void fetch(const Field *field, Points points, Real u[SP_COMPONENTS]) {
    int64_t apart = field->layout.stride[3];
    if (lie_together(field, points)) {
        FOR_COMPONENTS(m)
            u[m] = *(const UnalignedReal *)(place_in(field, points, 0) + m * apart);
        return;
    }
    FOR_COMPONENTS(m) {
        Real lanes = {0};
        FOR_LANES(lane)
            LANE(lanes, lane) = place_in(field, points, lane)[m * apart];
        u[m] = lanes;
    }
}

PORTABLE void put(const Field *field, Points points, const Real u[SP_COMPONENTS]) {
    int64_t apart = field->layout.stride[3];
    if (lie_together(field, points)) {
        FOR_COMPONENTS(m)
            *(UnalignedReal *)(place_in(field, points, 0) + m * apart) = u[m];
        return;
    }
    FOR_COMPONENTS(m) {
        FOR_LANES(lane)
            place_in(field, points, lane)[m * apart] = LANE(u[m], lane);
    }
}

PORTABLE Real in_every_lane(double value) {
    Real zero = {0};
    return value - zero;
}

/* Component m of U* at coordinates s. */
PORTABLE Real exact_at(int m, const Real s[3]) {
    const double constant[SP_COMPONENTS] = {2, 1, 2, 2, 5};
    const double quartic[SP_COMPONENTS][3][4] = {
        {{0, 5, 0.02, 0.5}, {0, 3, 0.01, 0.4}, {4, 0.5, 0.03, 0.3}},
        {{0, 1, 0.01, 0.4}, {0, 2, 0.03, 0.3}, {0, 3, 0.02, 0.5}},
        {{2, 0, 0.04, 0.3}, {0, 2, 0.03, 0.5}, {0, 3, 0.05, 0.4}},
        {{2, 0, 0.03, 0.2}, {0, 2, 0.05, 0.1}, {0, 3, 0.04, 0.3}},
        {{4, 0.1, 0.05, 0.1}, {3, 0.4, 0.04, 0.3}, {2, 0.3, 0.03, 0.2}}};
    Real sum = in_every_lane(constant[m]);
    FOR_AXES(d) {
        const double *c = quartic[m][d];
        sum += s[d] * (c[0] + s[d] * (c[1] + s[d] * (c[2] + s[d] * c[3])));
    }
    return sum;
}

PORTABLE void coordinates_of(const Grid *grid, Points points, Real s[3]) {
    FOR_AXES(d) {
        Real index = {0};
        FOR_LANES(lane)
            LANE(index, lane) = (double)index_in_lane(points, d, lane);
        s[d] = index / grid->cells[d];
    }
}

PORTABLE Flow flow_of(const Real u[SP_COMPONENTS]) {
    Flow flow;
    flow.volume = 1 / u[0];
    flow.q = in_every_lane(0);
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
PORTABLE void add_fluxes(const Real u[SP_COMPONENTS], int d, double f, double w, Real sum[SP_COMPONENTS]) {
    Flow flow = flow_of(u);
    Real v = flow.v[d];
    double delta = delta_of(d);
    sum[0] += f * u[1 + d] + w * delta * u[0];
    FOR_AXES(a) {
        sum[1 + a] += f * (a == d ? u[1 + a] * v + flow.p : u[1 + a] * v) +
                      w * (delta * u[1 + a] + (a == d ? 0.4 / 3 : 0.1) * flow.v[a]);
    }
    sum[4] += f * (u[4] + flow.p) * v +
              w * (delta * u[4] + 0.1 * (-0.96 * flow.q + v * v * (1.0 / 6) + 1.96 * u[4] * flow.volume));
}

/* The same for each of some points. Away from the boundary it is the same for all. */
PORTABLE Real dissipation_entries(const Grid *grid, int d, Points points, int offset) {
    Real entries = in_every_lane(dissipation_entry(grid, d, points.index[d], offset));
    if (d == points.axis &&
        !(is_inside(grid, d, points.index[d] - 2) && is_inside(grid, d, points.last + 2))) {
        FOR_LANES(lane)
            LANE(entries, lane) = dissipation_entry(grid, d, index_in_lane(points, d, lane), offset);
    }
    return entries;
}

/* Adds L(U) at interior points to `sum`. */
PORTABLE void add_operator(const Grid *grid, const Field *state, Points points, Real sum[SP_COMPONENTS]) {
    FOR_AXES(d) {
        double cells = grid->cells[d];
        UNROLLED
        for (int offset = -2; offset <= 2; offset++) {
            Real u[SP_COMPONENTS], entry = dissipation_entries(grid, d, points, offset);
            fetch(state, shifted(grid, points, d, offset), u);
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

/* L(U) - L(U*) at interior points. */
PORTABLE void residual_at(const Portion *portion, Points points, Real residual[SP_COMPONENTS]) {
    fetch(&portion->forcing, points, residual);
    add_operator(&portion->grid, &portion->state, points, residual);
}

BEGIN_C

/* The job's portion for its rank, in arrays laid out alike. */
Portion sp_portion(const Job *job, const Device *device, double *state, double *forcing, Layout layout);

/* That of a run's own buffers. */
Portion sp_portion_of(const Run *run);

/* Writes the initial state and the forcing term. */
void sp_start(Run *run, const Portion *portion);

END_C
