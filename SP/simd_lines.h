/* The tuned CPU variant's recurrences. Each lane of a vector marches along a grid line of its own, so the
 * operator and the solves are the same loops on all three axes. Roots and divisions are taken in an earlier
 * loop or iteration than the one that needs them, which keeps the chains of dependent operations short. */
#pragma once

#include "simd_lanes.h"

/* One field on LANES lines. Distances are in vectors. */
typedef struct {
    Vector *start;
    int64_t step, apart; /* between points, and between components */
} Lines;

/* What is kept of the gas at a point. `velocity` is along the line. */
typedef struct {
    Vector inverse_density, velocity, sound, inverse_sound;
} KeptGas;

/* A point's eliminated rows. */
typedef struct {
    Vector near[SP_WAVES], far[SP_WAVES];
    Five y;
} KeptRow;

/* A march along one axis. */
typedef struct {
    SpScheme scheme;
    SpScheme damped; /* see flux_at() */
    KeptGas *gases;  /* by point */
    KeptRow *rows;   /* by point, from -1 on */
} March;

PORTABLE March march_of(const SpScheme *scheme, int axis, void *work) {
    KeptGas *gases = work;
    March march = {*scheme, *scheme, gases, (KeptRow *)(gases + scheme->size[axis]) + 1};
    FOR_AXES(d) {
        march.damped.axes[d].diffusion += 0.5;
    }
    return march;
}

PORTABLE Vector *entry(Lines lines, int64_t point, int component) {
    return lines.start + point * lines.step + component * lines.apart;
}

PORTABLE Five load(Lines lines, int64_t point) {
    Five five;
    FOR_COMPONENTS(m) {
        five.at[m] = *entry(lines, point, m);
    }
    return five;
}

PORTABLE void store(Lines lines, int64_t point, Five five) {
    FOR_COMPONENTS(m) {
        *entry(lines, point, m) = five.at[m];
    }
}

static const Lines no_lines = {0};

/* What a loop fetches for later, a point an iteration, so that memory works while the core does. What will be
 * written is fetched for ownership: after another core has read it, that saves a second round trip. */
typedef struct {
    Lines lines;
    bool to_write;
} Ahead;

static const Ahead nothing = {0};

PORTABLE Ahead to_read(Lines lines) {
    return (Ahead){lines, false};
}

PORTABLE Ahead to_write(Lines lines) {
    return (Ahead){lines, true};
}

PORTABLE void prefetch_to_write(const Vector *vector) {
#ifdef __x86_64__
    __asm__("prefetchw (%0)" : : "r"(vector)); /* the builtin gives this only under -mprfchw */
#else
    __builtin_prefetch(vector, 1);
#endif
}

PORTABLE void prefetch(Ahead ahead, int64_t point) {
    if (!ahead.lines.start)
        return;
    FOR_COMPONENTS(m) {
        if (ahead.to_write)
            prefetch_to_write(entry(ahead.lines, point, m));
        else
            __builtin_prefetch(entry(ahead.lines, point, m), 0, 2);
    }
}

PORTABLE void keep_gas(const March *march, int axis, Lines state) {
    for (int64_t point = 0; point < march->scheme.size[axis]; point++) {
        Gas gas = sp_gas(load(state, point));
        march->gases[point] =
            (KeptGas){gas.inverse_density, gas.velocity[axis], gas.sound, gas.inverse_sound};
    }
}

PORTABLE Gas kept_gas(const March *march, Five u, int64_t point) {
    const KeptGas *kept = &march->gases[point];
    return sp_gas_from(u, kept->inverse_density, kept->sound, kept->inverse_sound);
}

/* ---- The operator ---- */

/* D is the square of the second difference T over the interior, so -0.25 D U comes out of the same
 * differences as the rest of L if -0.25 T U joins the diffusive flux. The damped scheme has T's centre in it.
 * A `steady` point is known to lie well inside its range. */
PORTABLE Flux flux_at(const March *march, int axis, Lines state, int64_t point, Vector inverse_density,
                      bool steady) {
    int64_t last = march->scheme.size[axis] - 2;
    Five u = load(state, point);
    Vector zero = {0}, weight = -0.25 - zero;
    Gas gas = sp_gas_from(u, inverse_density, zero, zero);
    if (!steady && (point < 1 || point > last))
        return sp_flux(u, gas, &march->scheme, axis);
    Flux flux = sp_flux(u, gas, &march->damped, axis);
    if (steady || point > 1)
        flux.diffusive = sp_add_multiple(flux.diffusive, weight, load(state, point - 1));
    if (steady || point < last)
        flux.diffusive = sp_add_multiple(flux.diffusive, weight, load(state, point + 1));
    return flux;
}

/* One term of L in the making, on some interior points of the lines. */
typedef struct {
    Lines state, forcing, r;
    Part points;
    Ahead ahead;
    Five pending, handed_on; /* what the points so far give to the last of them, and to the next */
    Vector inverse_density;  /* of the next */
} Term;

/* Takes in a point's fluxes, which completes the point before it. Along x the gas has been kept. */
PORTABLE void take_point(const March *march, int axis, Term *term, int64_t point, bool steady) {
    Vector inverse_density = axis == 0 ? march->gases[point].inverse_density : term->inverse_density;
    if (steady || point < term->points.offset + term->points.extent)
        term->inverse_density = SP_RECIPROCAL(*entry(term->state, point + 1, 0));
    Flux flux = flux_at(march, axis, term->state, point, inverse_density, steady);
    prefetch(term->ahead, point);
    FOR_COMPONENTS(m) {
        if (steady || point > term->points.offset) {
            Vector sum = term->pending.at[m] + flux.diffusive.at[m] - flux.convective.at[m];
            if (term->forcing.start)
                sum += *entry(term->forcing, point - 1, m);
            *entry(term->r, point - 1, m) = axis == 2 ? sum : sum + *entry(term->r, point - 1, m);
        }
        term->pending.at[m] = term->handed_on.at[m] - 2.0 * flux.diffusive.at[m];
        term->handed_on.at[m] = flux.diffusive.at[m] + flux.convective.at[m];
    }
}

/* Adds the term of L along `axis` to R, and the forcing term if there is one. The z term comes first and
 * overwrites R. */
PORTABLE void add_term(const March *march, int axis, Lines state, Lines forcing, Lines r, Part points,
                       Ahead ahead) {
    int64_t point = points.offset - 1, stop = points.offset + points.extent;
    Term term = {state, forcing, r, points, ahead, .inverse_density = SP_RECIPROCAL(*entry(state, point, 0))};
    for (; point <= points.offset; point++)
        take_point(march, axis, &term, point, false);
    for (; point < stop - 1; point++)
        take_point(march, axis, &term, point, true);
    for (; point <= stop; point++)
        take_point(march, axis, &term, point, false);
}

/* ---- The solves ---- */

PORTABLE void apply_txinvr(const March *march, Lines state, Lines r, Ahead ahead) {
    for (int64_t point = 1; point < march->scheme.size[0] - 1; point++) {
        store(r, point, sp_txinvr(load(r, point), kept_gas(march, load(state, point), point)));
        prefetch(ahead, point);
    }
}

PORTABLE Column column_at(const March *march, int axis, int wave, int64_t point) {
    const KeptGas *gas = &march->gases[point];
    return sp_column(gas->inverse_density, gas->velocity, gas->sound, &march->scheme, axis, wave);
}

/* Only the last factors stay in registers; loading the rest again is cheaper than spilling it. */
PORTABLE void eliminate(const March *march, int axis, Lines r, Ahead ahead) {
    int64_t last = march->scheme.size[axis] - 2;
    Factors factors[SP_WAVES] = {0};
    march->rows[-1] = march->rows[0] = (KeptRow){0};
    for (int64_t point = 1; point <= last; point++) {
        Vector before[SP_WAVES], after[SP_WAVES], diagonal = column_at(march, axis, 0, point).diagonal;
        if (__builtin_expect(point == 1 || point == last, 0))
            diagonal -= 1.0;
        FOR_WAVES(wave) {
            before[wave] = column_at(march, axis, wave, point - 1).below;
            after[wave] = column_at(march, axis, wave, point + 1).above;
        }
        KeptRow *row = march->rows + point;
        FOR_WAVES(wave) {
            Factors older = {.near = row[-2].near[wave], .far = row[-2].far[wave]};
            factors[wave] = sp_eliminate(before[wave], diagonal, after[wave], factors[wave], older);
            row->near[wave] = factors[wave].near;
            row->far[wave] = factors[wave].far;
            FOR_COMPONENTS(m) {
                if (sp_wave_of(m) == wave)
                    row->y.at[m] =
                        sp_forward(factors[wave], load(r, point).at[m], row[-1].y.at[m], row[-2].y.at[m]);
            }
        }
        prefetch(ahead, point);
    }
}

/* X at a point, with the phases that follow the solve. `out` is R, or along z the state, of which only the
 * `live` lanes change. */
PORTABLE Five substitute_point(const March *march, int axis, int64_t point, Five next, Five beyond, Lines out,
                               Mask live, Ahead ahead) {
    const KeptRow *row = march->rows + point;
    Five x;
    FOR_COMPONENTS(m) {
        int wave = sp_wave_of(m);
        x.at[m] = sp_backward(row->near[wave], row->far[wave], row->y.at[m], next.at[m], beyond.at[m]);
    }
    if (axis < 2) {
        store(out, point, axis == 0 ? sp_ninvr(x) : sp_pinvr(x));
    } else {
        Five u = load(out, point), change = sp_tzetar(x, kept_gas(march, u, point));
        FOR_COMPONENTS(m) {
            change.at[m] = masked(change.at[m], live);
        }
        store(out, point, sp_add(u, change, &march->scheme));
    }
    prefetch(ahead, point);
    return x;
}

/* The way back, two points at a time so that no X has to change registers. */
PORTABLE void substitute(const March *march, int axis, Lines out, Mask live, Ahead ahead) {
    Five first = {0}, second = {0};
    for (int64_t point = march->scheme.size[axis] - 2; point > 0; point -= 2) {
        first = substitute_point(march, axis, point, second, first, out, live, ahead);
        if (point == 1)
            break;
        second = substitute_point(march, axis, point - 1, first, second, out, live, ahead);
    }
}
