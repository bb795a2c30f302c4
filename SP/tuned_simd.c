/* The tuned CPU kernels. Each lane of a vector marches along a grid line of its own, so the operator and the
 * solves are the same scalar recurrences on all three axes. Lines along y and z lie side by side in memory;
 * lines along x are transposed, a band at a time. Lanes beyond the interior compute what nobody reads. */
#include "lanes.h"
#include "sheet.h"

/* One field on LANES lines. Distances are in vectors. */
typedef struct {
    Vector *start;
    int64_t step, apart; /* between points, and between components */
} Lines;

/* What the way back of a solve needs from the way there, for one point. */
typedef struct {
    Vector near[SP_WAVES], far[SP_WAVES];
} Kept;

typedef struct {
    Vector inverse_density, velocity, sound;
} KeptGas;

PORTABLE Five load(Lines lines, int64_t point) {
    Five five;
    FOR_COMPONENTS(m) {
        five.at[m] = lines.start[point * lines.step + m * lines.apart];
    }
    return five;
}

PORTABLE void store(Lines lines, int64_t point, Five five) {
    FOR_COMPONENTS(m) {
        lines.start[point * lines.step + m * lines.apart] = five.at[m];
    }
}

/* Each loop asks for a point of one field that will be needed later, so memory works while the core does. */
PORTABLE void prefetch(Lines lines, int64_t point) {
    if (lines.start)
        FOR_COMPONENTS(m) {
            __builtin_prefetch(lines.start + point * lines.step + m * lines.apart, 0, 2);
        }
}

static const Lines nothing = {0};

/* ---- The operator ----
 *
 * D is the square of the second difference T over the interior, so -0.25 D U joins the diffusive flux as
 * -0.25 T U. `damped` is the scheme with T's centre already in it. */

PORTABLE SpScheme damped_scheme(const SpScheme *scheme) {
    SpScheme damped = *scheme;
    FOR_AXES(axis) {
        damped.axes[axis].diffusion += 0.5;
    }
    return damped;
}

PORTABLE Flux flux_at(const SpScheme *scheme, const SpScheme *damped, int axis, Lines state, int64_t point) {
    int64_t last = scheme->size[axis] - 2;
    Five u = load(state, point);
    if (__builtin_expect(point < 1 || point > last, 0))
        return sp_flux(u, sp_silent_gas(u), scheme, axis);
    Flux flux = sp_flux(u, sp_silent_gas(u), damped, axis);
    Vector zero = {0};
    flux.diffusive = sp_add_multiple(flux.diffusive, zero + (point > 1 ? -0.25 : 0), load(state, point - 1));
    flux.diffusive =
        sp_add_multiple(flux.diffusive, zero + (point < last ? -0.25 : 0), load(state, point + 1));
    return flux;
}

/* to = from + the term of L along `axis`, on some interior points. */
PORTABLE void add_term(const SpScheme *scheme, const SpScheme *damped, int axis, Lines state, Lines from,
                       Lines to, Part points, Lines ahead) {
    Five pending = {0}, handed_on = {0};
    for (int64_t point = points.offset - 1; point <= points.offset + points.extent; point++) {
        Flux flux = flux_at(scheme, damped, axis, state, point);
        prefetch(ahead, point);
        if (__builtin_expect(point > points.offset, 1)) {
            Five sum = load(from, point - 1);
            FOR_COMPONENTS(m) {
                sum.at[m] += pending.at[m] + flux.diffusive.at[m] - flux.convective.at[m];
            }
            store(to, point - 1, sum);
        }
        FOR_COMPONENTS(m) {
            pending.at[m] = handed_on.at[m] - 2.0 * flux.diffusive.at[m];
            handed_on.at[m] = flux.diffusive.at[m] + flux.convective.at[m];
        }
    }
}

/* ---- The solves ---- */

/* The gas along the lines, with txinvr if they run along x. */
PORTABLE void keep_gas(const SpScheme *scheme, int axis, Lines state, Lines r, KeptGas *kept, Lines ahead) {
    for (int64_t point = 1; point < scheme->size[axis]; point++) {
        Gas gas = sp_gas(load(state, point));
        kept[point] = (KeptGas){gas.inverse_density, gas.velocity[axis], gas.sound};
        if (axis == 0)
            store(r, point, sp_txinvr(load(r, point), gas));
        prefetch(ahead, point);
    }
}

PORTABLE Column column_at(const SpScheme *scheme, int axis, int wave, KeptGas gas) {
    return sp_column(gas.inverse_density, gas.velocity, gas.sound, scheme, axis, wave);
}

PORTABLE void eliminate(const SpScheme *scheme, int axis, Lines r, const KeptGas *gases, Kept *kept,
                        Lines ahead) {
    int64_t last = scheme->size[axis] - 2;
    Factors previous[SP_WAVES] = {0};
    Vector below[SP_WAVES] = {0};
    Column here[SP_WAVES];
    Five y = {0}, older_y = {0};
    FOR_WAVES(wave) {
        here[wave] = column_at(scheme, axis, wave, gases[1]);
    }
    kept[-1] = kept[0] = (Kept){0};
    for (int64_t point = 1; point <= last; point++) {
        Vector diagonal = here[0].diagonal;
        if (__builtin_expect(point == 1 || point == last, 0))
            diagonal -= 1.0;
        KeptGas gas = gases[point + 1];
        FOR_WAVES(wave) {
            Column after = column_at(scheme, axis, wave, gas);
            Factors older = {.near = kept[point - 2].near[wave], .far = kept[point - 2].far[wave]};
            Factors row = sp_eliminate(below[wave], diagonal, after.above, previous[wave], older);
            kept[point].near[wave] = row.near;
            kept[point].far[wave] = row.far;
            previous[wave] = row;
            below[wave] = here[wave].below;
            here[wave] = after;
            FOR_COMPONENTS(m) {
                if (sp_wave_of(m) != wave)
                    continue;
                Vector *entry = r.start + point * r.step + m * r.apart;
                Vector next = sp_forward(row, *entry, y.at[m], older_y.at[m]);
                older_y.at[m] = y.at[m];
                *entry = y.at[m] = next;
            }
        }
        prefetch(ahead, point);
    }
}

/* The way back, with the phases that follow the solve. Along z it updates the `live` lanes of the state. */
PORTABLE void substitute(const SpScheme *scheme, int axis, Lines state, Lines r, const KeptGas *gases,
                         const Kept *kept, Mask live, Lines ahead) {
    Five next = {0}, beyond = {0};
    _Pragma("GCC unroll 2") for (int64_t point = scheme->size[axis] - 2; point > 0; point--) {
        Five x = load(r, point);
        FOR_COMPONENTS(m) {
            int wave = sp_wave_of(m);
            x.at[m] =
                sp_backward(kept[point].near[wave], kept[point].far[wave], x.at[m], next.at[m], beyond.at[m]);
        }
        beyond = next;
        next = x;
        if (axis < 2) {
            store(r, point, axis == 0 ? sp_ninvr(x) : sp_pinvr(x));
        } else {
            Five u = load(state, point);
            KeptGas gas = gases[point];
            Five change =
                sp_tzetar(x, sp_gas_from(u, gas.inverse_density, gas.sound, SP_RECIPROCAL(gas.sound)));
            FOR_COMPONENTS(m) {
                change.at[m] = masked(change.at[m], live);
            }
            store(state, point, sp_add(u, change, scheme));
        }
        prefetch(ahead, point);
    }
}

PORTABLE void solve(const Sheet *sheet, int axis, Lines state, Lines r, Mask live, Lines first_ahead,
                    Lines second_ahead) {
    const SpScheme scheme = *sheet->scheme;
    Kept *kept = (Kept *)sheet->work + 1;
    KeptGas *gases = (KeptGas *)(kept + scheme.size[axis] - 1);
    keep_gas(&scheme, axis, state, r, gases, nothing);
    eliminate(&scheme, axis, r, gases, kept, first_ahead);
    substitute(&scheme, axis, state, r, gases, kept, live, second_ahead);
}

/* ---- Sheets ---- */

PORTABLE Lines column_of(const Sheet *sheet, const double *field, int64_t column) {
    return (Lines){(Vector *)field + column, sheet->step / LANES, sheet->pitch / LANES};
}

PORTABLE Lines forcing_of(const Sheet *sheet, int64_t column) {
    return (Lines){(Vector *)sheet->forcing + column, sheet->forcing_step / LANES, sheet->pitch / LANES};
}

/* The column after this one, which may be the next sheet's first. */
PORTABLE Lines column_after(const Sheet *sheet, const double *field, int64_t column) {
    bool wraps = (column + 1) * LANES >= sheet->scheme->size[0] - 2;
    return wraps ? column_of(sheet, field + sheet->next, 0) : column_of(sheet, field, column + 1);
}

PORTABLE Lines packed(const void *start) {
    return (Lines){(Vector *)start, SP_COMPONENTS, 1};
}

/* Between a band, whose first row is `row`, and its lines along x: LANES points of each, or back. */
PORTABLE void gather(Lines lines, int64_t point, Lines column, int64_t row) {
    for (int m = 0; m < SP_COMPONENTS; m++)
        transpose(lines.start + point * lines.step + m, lines.step,
                  column.start + row * column.step + m * column.apart, column.step);
}

PORTABLE void scatter(Lines column, int64_t row, Lines lines, int64_t point) {
    for (int m = 0; m < SP_COMPONENTS; m++)
        transpose(column.start + row * column.step + m * column.apart, column.step,
                  lines.start + point * lines.step + m, lines.step);
}

void ISA_NAME(sp_sweep_x)(const Sheet *plane, Part bands) {
    const SpScheme scheme = *plane->scheme, damped = damped_scheme(&scheme);
    int64_t length = scheme.size[0], columns = divide_up(length - 2, LANES);
    Lines state = packed((Vector *)plane->work + SP_KEPT_VECTORS * length);
    Lines r = packed(state.start + SP_COMPONENTS * (length + LANES));
    for (int64_t band = bands.offset; band < bands.offset + bands.extent; band++) {
        int64_t row = 1 + band * LANES, rows_left = scheme.size[1] - 1 - row;
        for (int64_t column = 0; column < columns; column++) {
            Lines state_column = column_of(plane, plane->state, column),
                  r_column = column_of(plane, plane->r, column);
            add_term(&scheme, &damped, 1, state_column, r_column, r_column,
                     (Part){row, min64(rows_left, LANES)}, nothing);
            gather(state, 1 + column * LANES, state_column, row);
            gather(r, 1 + column * LANES, r_column, row);
        }
        for (int m = 0; m < SP_COMPONENTS; m++)
            for (int lane = 0; lane < LANES; lane++) {
                const double *line = plane->state + (row + lane) * plane->step + m * plane->pitch - 1;
                state.start[m][lane] = line[0];
                state.start[(length - 1) * SP_COMPONENTS + m][lane] = line[length - 1];
            }
        int64_t ahead = rows_left > LANES ? (row + LANES) * plane->step : plane->next;
        int64_t beyond = ahead + (rows_left > LANES ? SP_HALO * plane->step : 0);
        add_term(&scheme, &damped, 0, state, r, r, (Part){1, length - 2}, packed(plane->state + beyond));
        solve(plane, 0, state, r, first_lanes(LANES),
              packed(plane->r + ahead + (rows_left > LANES ? 0 : plane->step)), nothing);
        for (int64_t column = 0; column < columns; column++)
            scatter(column_of(plane, plane->r, column), row, r, 1 + column * LANES);
    }
}

void ISA_NAME(sp_sweep_y)(const Sheet *plane, Part columns) {
    for (int64_t column = columns.offset; column < columns.offset + columns.extent; column++)
        solve(plane, 1, column_of(plane, plane->state, column), column_of(plane, plane->r, column),
              first_lanes(LANES), nothing, nothing);
}

void ISA_NAME(sp_begin_z)(const Sheet *sheet, Part columns) {
    const SpScheme scheme = *sheet->scheme, damped = damped_scheme(&scheme);
    for (int64_t column = columns.offset; column < columns.offset + columns.extent; column++)
        add_term(&scheme, &damped, 2, column_of(sheet, sheet->state, column), forcing_of(sheet, column),
                 column_of(sheet, sheet->r, column), (Part){1, scheme.size[2] - 2},
                 column_after(sheet, sheet->r, column));
}

void ISA_NAME(sp_sweep_z)(const Sheet *sheet, Part columns) {
    for (int64_t column = columns.offset; column < columns.offset + columns.extent; column++) {
        solve(sheet, 2, column_of(sheet, sheet->state, column), column_of(sheet, sheet->r, column),
              first_lanes(sheet->scheme->size[0] - 2 - column * LANES), forcing_of(sheet, column),
              column_after(sheet, sheet->state, column));
        ISA_NAME(sp_begin_z)(sheet, (Part){column, 1});
    }
}
