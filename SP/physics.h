/* SP's arithmetic, from values to values, for every back end and all three axes. The scheme is that of
 * NASA's SP benchmark (Bailey et al., "The NAS Parallel Benchmarks", RNR-94-007); docs/sp.md states it.
 *
 * Before including this, a file may define
 *   SP_REAL           a GCC vector of doubles, to work on a point a lane
 *   SP_RECIPROCAL(x)  1 / x, and
 *   SP_RSQRT(x)       1 / sqrt(x), both good to a few units in the last place.
 * Pass `axis` and `wave` as constants. What a caller leaves unused is never computed. */
#pragma once

#include <math.h>

#include "scheme.h"

#ifndef SP_REAL
#define SP_REAL double
#endif
#ifndef SP_RECIPROCAL
#define SP_RECIPROCAL(x) (1.0 / (x))
#endif
#ifndef SP_RSQRT
#define SP_RSQRT(x) (1.0 / sqrt(x))
#endif

#define SQRT_HALF 0.70710678118654752440

typedef SP_REAL Real;

/* U or R at a point. */
typedef struct {
    Real at[SP_COMPONENTS];
} Five;

/* ---- The gas at a point ---- */

typedef struct {
    Real density, inverse_density, velocity[3];
    Real kinetic; /* q */
    Real pressure;
    Real sound, inverse_sound;
} Gas;

PORTABLE Gas sp_gas_from(Five u, Real inverse_density, Real sound, Real inverse_sound) {
    Gas gas;
    gas.density = u.at[0];
    gas.inverse_density = inverse_density;
    FOR_AXES(a) {
        gas.velocity[a] = u.at[1 + a] * inverse_density;
    }
    const Real *v = gas.velocity;
    gas.kinetic = 0.5 * (v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
    gas.pressure = 0.4 * (u.at[4] - u.at[0] * gas.kinetic);
    gas.sound = sound;
    gas.inverse_sound = inverse_sound;
    return gas;
}

/* One reciprocal square root, that of (rho^2 c)^2, yields c, 1 / c and 1 / rho. */
PORTABLE Gas sp_gas(Five u) {
    Real momentum_squared = u.at[1] * u.at[1] + u.at[2] * u.at[2] + u.at[3] * u.at[3];
    Real impedance_squared = 0.56 * (u.at[0] * u.at[4] - 0.5 * momentum_squared);
    Real density_squared = u.at[0] * u.at[0];
    Real root = SP_RSQRT(impedance_squared * density_squared);
    Real sound = impedance_squared * root;
    return sp_gas_from(u, u.at[0] * root * sound, sound, density_squared * root);
}

/* For the fluxes, which need no speed of sound: one reciprocal. */
PORTABLE Gas sp_silent_gas(Five u) {
    Real unused = {0};
    return sp_gas_from(u, SP_RECIPROCAL(u.at[0]), unused, unused);
}

/* ---- The operator L ---- */

typedef struct {
    Five convective; /* F / (2 h) */
    Five diffusive;  /* W / h^2 */
} Flux;

PORTABLE Flux sp_flux(Five u, Gas gas, const SpScheme *scheme, int axis) {
    const SpAxis *along = &scheme->axes[axis];
    Real speed = gas.velocity[axis], carried = along->convection * speed;
    Flux flux;
    flux.convective.at[0] = along->convection * u.at[1 + axis];
    flux.diffusive.at[0] = along->diffusion * u.at[0];
    FOR_AXES(a) {
        Real moved = u.at[1 + a] * carried;
        flux.convective.at[1 + a] = a == axis ? moved + along->convection * gas.pressure : moved;
        flux.diffusive.at[1 + a] = along->diffusion * u.at[1 + a] +
                                   (a == axis ? along->normal_viscosity : along->viscosity) * gas.velocity[a];
    }
    Real heat = 1.96 * (u.at[4] * gas.inverse_density) - 0.96 * gas.kinetic;
    flux.convective.at[4] = (u.at[4] + gas.pressure) * carried;
    flux.diffusive.at[4] =
        along->diffusion * u.at[4] + along->viscosity * (heat + (1.0 / 6) * (speed * speed));
    return flux;
}

/* `sum` plus the central differences of L along one axis. */
PORTABLE Five sp_add_differences(Five sum, Flux before, Flux here, Flux after) {
    FOR_COMPONENTS(m) {
        sum.at[m] += (before.diffusive.at[m] + before.convective.at[m]) +
                     (after.diffusive.at[m] - after.convective.at[m]) - 2.0 * here.diffusive.at[m];
    }
    return sum;
}

/* The same one point at a time: `sum` plus the terms of the point at `offset` (-1 to 1). */
PORTABLE Five sp_add_terms(Five sum, Flux flux, int offset) {
    FOR_COMPONENTS(m) {
        Real diffusive = flux.diffusive.at[m], convective = flux.convective.at[m];
        sum.at[m] = offset == 0  ? sum.at[m] - 2.0 * diffusive
                    : offset < 0 ? sum.at[m] + diffusive + convective
                                 : sum.at[m] + diffusive - convective;
    }
    return sum;
}

/* The weight in -0.25 D of the point `offset` (-2 to 2) from interior point `index` of a line of `size`. */
PORTABLE double sp_damping_weight(int64_t index, int64_t size, int offset) {
    if (offset == 0)
        return index == 1 || index == size - 2 ? -1.25 : -1.5;
    if (index + offset < 1 || index + offset > size - 2)
        return 0;
    return offset == 1 || offset == -1 ? 1 : -0.25;
}

PORTABLE Five sp_add_multiple(Five sum, Real weight, Five term) {
    FOR_COMPONENTS(m) {
        sum.at[m] += weight * term.at[m];
    }
    return sum;
}

/* ---- The changes of basis between the solves ---- */

PORTABLE Five sp_txinvr(Five r, Gas gas) {
    const Real *v = gas.velocity;
    Real work = gas.kinetic * r.at[0] + r.at[4] - v[0] * r.at[1] - v[1] * r.at[2] - v[2] * r.at[3];
    Real ct = 0.4 * gas.inverse_sound * work, scale = SQRT_HALF * gas.inverse_density;
    Real f = scale * (v[0] * r.at[0] - r.at[1]);
    Five out = {{r.at[0] - ct * gas.inverse_sound, (r.at[3] - v[2] * r.at[0]) * gas.inverse_density,
                 (v[1] * r.at[0] - r.at[2]) * gas.inverse_density, scale * ct - f, scale * ct + f}};
    return out;
}

PORTABLE Five sp_ninvr(Five r) {
    Real s = 0.5 * (r.at[3] + r.at[4]);
    Five out = {{-r.at[1], r.at[0], SQRT_HALF * (r.at[3] - r.at[4]), s - SQRT_HALF * r.at[2],
                 s + SQRT_HALF * r.at[2]}};
    return out;
}

PORTABLE Five sp_pinvr(Five r) {
    Real s = 0.5 * (r.at[3] + r.at[4]);
    Five out = {{SQRT_HALF * (r.at[3] - r.at[4]), -r.at[2], r.at[1], s - SQRT_HALF * r.at[0],
                 s + SQRT_HALF * r.at[0]}};
    return out;
}

PORTABLE Five sp_tzetar(Five r, Gas gas) {
    const Real *v = gas.velocity;
    Real scale = SQRT_HALF * gas.density;
    Real ct = scale * (r.at[3] + r.at[4]), g = scale * (r.at[3] - r.at[4]);
    Real f = r.at[2] + ct * gas.inverse_sound;
    Real first = gas.density * r.at[0], second = gas.density * r.at[1];
    Five out = {{f, v[0] * f - second, v[1] * f + first, v[2] * f + g,
                 gas.kinetic * f + v[1] * first - v[0] * second + v[2] * g + 2.5 * gas.sound * ct}};
    return out;
}

/* The last phase. `r` started as L(U) - L(U*), without dt, and has been through the three solves below. */
PORTABLE Five sp_add(Five u, Five r, const SpScheme *scheme) {
    FOR_COMPONENTS(m) {
        u.at[m] += scheme->gain * r.at[m];
    }
    return u;
}

/* ---- The line solves ----
 *
 * Each matrix is divided by dt / 4, which makes its outermost diagonals 1. The right-hand side is left as it
 * is, so a solve returns dt / 4 times X; scheme->gain makes up for all three. */

/* What a point's unknown is multiplied by in the row before its own, in its own, and in the row after. So row
 * i is (1, column[i - 1].below, column[i].diagonal, column[i + 1].above, 1). */
typedef struct {
    Real above, diagonal, below;
} Column;

/* A column in two numbers: the mean of the entries beside the diagonal, and the wave's speed. */
typedef struct {
    Real side, speed;
} Wave;

PORTABLE Wave sp_wave(Real inverse_density, Real velocity, Real sound, const SpAxis *along, int wave) {
    Real speed = wave == 0 ? velocity : wave == 1 ? velocity + sound : velocity - sound;
    Wave found = {along->side + along->side_by_volume * inverse_density, speed};
    return found;
}

/* With the axis's `advection` negated, this is the column as seen from the line's other end. */
PORTABLE Column sp_column_of(Wave wave, double advection, const SpScheme *scheme) {
    Column column = {wave.side + advection * wave.speed, scheme->diagonal - 2.0 * wave.side,
                     wave.side - advection * wave.speed};
    return column;
}

/* Take 1 from the diagonal at a line's first and last interior point. A boundary point's column may hold any
 * finite values, since its unknown is 0. */
PORTABLE Column sp_column(Real inverse_density, Real velocity, Real sound, const SpScheme *scheme, int axis,
                          int wave) {
    const SpAxis *along = &scheme->axes[axis];
    return sp_column_of(sp_wave(inverse_density, velocity, sound, along, wave), along->advection, scheme);
}

/* Row i after elimination: X[i] + near X[i + 1] + far X[i + 2] = y[i]. `far` is also 1 / pivot, and `lower`
 * is the multiple of row i - 1 that was taken off. Before a line's first row, factors and y are 0; after its
 * last, X is. To eliminate from the other end, swap `before` and `after`. */
typedef struct {
    Real lower, near, far;
} Factors;

/* Eliminates the row (1, before, diagonal, after, 1), given the two rows before it. */
PORTABLE Factors sp_eliminate(Real before, Real diagonal, Real after, Factors last, Factors second_last) {
    Factors row;
    row.lower = before - second_last.near;
    row.far = SP_RECIPROCAL(diagonal - second_last.far - row.lower * last.near);
    row.near = (after - row.lower * last.far) * row.far;
    return row;
}

/* y[i], from R[i], y[i - 1] and y[i - 2]. */
PORTABLE Real sp_forward(Factors row, Real r, Real last, Real second_last) {
    return (r - second_last - row.lower * last) * row.far;
}

/* X[i], from y[i], X[i + 1] and X[i + 2]. */
PORTABLE Real sp_backward(Real near, Real far, Real y, Real next, Real second_next) {
    return y - far * second_next - near * next;
}
