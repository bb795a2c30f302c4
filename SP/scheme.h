/* The constants that a grid and a time step give SP's scheme. Kernels take them by value. */
#pragma once

#include "platform/portable.h"

enum { SP_COMPONENTS = 5, SP_WAVES = 3 };
enum { SP_HALO = 2 }; /* how far L reaches */

#define FOR_COMPONENTS(m) FOR_UNROLLED(m, SP_COMPONENTS)
#define FOR_AXES(axis) FOR_UNROLLED(axis, 3)
#define FOR_WAVES(wave) FOR_UNROLLED(wave, SP_WAVES)

/* The matrix that a component goes with: wave 0 moves at v, wave 1 at v + c and wave 2 at v - c. */
PORTABLE int sp_wave_of(int component) {
    return component < 3 ? 0 : component - 2;
}

typedef struct {
    /* Of the operator L */
    double convection;       /* 1 / (2 h) */
    double diffusion;        /* delta / h^2 */
    double viscosity;        /* 0.1 / h^2 */
    double normal_viscosity; /* 4/3 of that */

    /* Of the matrices, divided by dt / 4 */
    double advection;            /* 2 / h */
    double side, side_by_volume; /* -4 - 4 k / h^2 is side + side_by_volume / rho */
} SpAxis;

typedef struct {
    int64_t size[3]; /* of the whole grid, boundary included */
    SpAxis axes[3];
    double diagonal; /* a matrix's diagonal entry, plus twice the above sum */
    double gain;     /* dt / (dt / 4)^3 */
} SpScheme;

static inline SpScheme sp_scheme(const int64_t size[3], double dt) {
    SpScheme scheme;
    for (int axis = 0; axis < 3; axis++) {
        double cells = (double)(size[axis] - 1), squared = cells * cells, delta = axis == 2 ? 1 : 0.75;
        SpAxis *along = &scheme.axes[axis];
        scheme.size[axis] = size[axis];
        along->convection = cells / 2;
        along->diffusion = delta * squared;
        along->viscosity = 0.1 * squared;
        along->normal_viscosity = 0.4 / 3 * squared;
        along->advection = 2 * cells;
        along->side = -4 - 4 * delta * squared;
        along->side_by_volume = -4 * 0.196 * squared;
    }
    scheme.diagonal = 4 / dt - 2;
    scheme.gain = 64 / (dt * dt);
    return scheme;
}
