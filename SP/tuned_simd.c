/* The tuned CPU kernels: simd_lines.h's marches, applied to sheets. Lines along y and z lie side by side in
 * memory; lines along x are transposed, a band at a time. Lanes beyond the interior compute what nobody
 * reads. */
#include "simd_lines.h"
#include "tuned_cpu.h"

_Static_assert(sizeof(KeptGas) + sizeof(KeptRow) == SP_KEPT_VECTORS * sizeof(Vector),
               "the plan's work space");

/* The y term of L takes this many bands at once, since each go costs two more rows of fluxes. */
enum { BANDS_AT_ONCE = 16 / LANES };

PORTABLE int64_t columns_in(const Sheet *sheet) {
    return divide_up(sheet->scheme->size[0] - 2, LANES);
}

PORTABLE Lines column_of(const Sheet *sheet, const double *field, int64_t column) {
    return (Lines){(Vector *)field + column, sheet->step / LANES, sheet->pitch / LANES};
}

PORTABLE Lines forcing_of(const Sheet *sheet, int64_t column) {
    return sheet->forcing ? column_of(sheet, sheet->forcing, column) : no_lines;
}

/* The column after this one, which may be the next sheet's first. */
PORTABLE Lines column_after(const Sheet *sheet, const double *field, int64_t column) {
    return column + 1 < columns_in(sheet) ? column_of(sheet, field, column + 1)
                                          : column_of(sheet, field + sheet->next, 0);
}

PORTABLE Lines packed(const void *start) {
    return (Lines){(Vector *)start, SP_COMPONENTS, 1};
}

/* As much memory as a band has, from `row` on, which may be in the next plane. */
PORTABLE Lines rows_from(const Sheet *plane, const double *field, int64_t row) {
    int64_t rows = plane->scheme->size[1];
    return packed(field + (row < rows ? row * plane->step : plane->next + (row - rows) * plane->step));
}

/* Between the interior of the band that starts at `row`, and its lines along x. */
PORTABLE void transpose_band(const Sheet *plane, double *field, int64_t row, Lines lines, bool to_lines) {
    int64_t step = plane->step / LANES;
    for (int64_t column = 0; column < columns_in(plane); column++)
        for (int m = 0; m < SP_COMPONENTS; m++) {
            Vector *in_band = (Vector *)(field + m * plane->pitch) + row * step + column;
            Vector *in_lines = lines.start + (1 + column * LANES) * lines.step + m;
            if (to_lines)
                transpose(in_lines, lines.step, in_band, step);
            else
                transpose(in_band, step, in_lines, lines.step);
        }
}

PORTABLE void gather_boundary(const Sheet *plane, int64_t row, Lines state) {
    int64_t last = plane->scheme->size[0] - 1;
    for (int m = 0; m < SP_COMPONENTS; m++)
        for (int lane = 0; lane < LANES; lane++) {
            const double *line = plane->state + (row + lane) * plane->step + m * plane->pitch - 1;
            ((double *)(state.start + m))[lane] = line[0];
            ((double *)(state.start + last * state.step + m))[lane] = line[last];
        }
}

static void add_y_term(const Sheet *plane, Part rows) {
    const March march = march_of(plane->scheme, 1, plane->work);
    for (int64_t column = 0; column < columns_in(plane); column++)
        add_term(&march, 1, column_of(plane, plane->state, column), forcing_of(plane, column),
                 column_of(plane, plane->r, column), rows, nothing);
}

static void sweep_band(const Sheet *plane, int64_t row) {
    const March march = march_of(plane->scheme, 0, plane->work);
    int64_t length = march.scheme.size[0], row_ahead = row + (int64_t)BANDS_AT_ONCE * LANES;
    Lines state = packed((Vector *)plane->work + SP_KEPT_VECTORS * length);
    Lines r = packed(state.start + SP_COMPONENTS * (length + LANES));
    transpose_band(plane, plane->state, row, state, true);
    gather_boundary(plane, row, state);
    keep_gas(&march, 0, state);
    transpose_band(plane, plane->r, row, r, true);
    add_term(&march, 0, state, no_lines, r, (Part){1, length - 2},
             to_read(rows_from(plane, plane->state, row_ahead + SP_HALO)));
    apply_txinvr(&march, state, r,
                 plane->forcing ? to_read(rows_from(plane, plane->forcing, row_ahead)) : nothing);
    eliminate(&march, 0, r, to_write(rows_from(plane, plane->r, row_ahead)));
    substitute(&march, 0, r, first_lanes(LANES), nothing);
    transpose_band(plane, plane->r, row, r, false);
}

void ISA_NAME(sp_sweep_x)(const Sheet *plane, Part bands) {
    int64_t stop = min64(1 + (bands.offset + bands.extent) * LANES, plane->scheme->size[1] - 1);
    for (int64_t band = 0; band < bands.extent; band++) {
        int64_t row = 1 + (bands.offset + band) * LANES;
        if (band % BANDS_AT_ONCE == 0)
            add_y_term(plane, (Part){row, min64((int64_t)BANDS_AT_ONCE * LANES, stop - row)});
        sweep_band(plane, row);
    }
}

void ISA_NAME(sp_sweep_y)(const Sheet *plane, Part columns) {
    const March march = march_of(plane->scheme, 1, plane->work);
    for (int64_t column = columns.offset; column < columns.offset + columns.extent; column++) {
        Lines r = column_of(plane, plane->r, column);
        keep_gas(&march, 1, column_of(plane, plane->state, column));
        eliminate(&march, 1, r, to_read(column_of(plane, plane->state, column + 1)));
        substitute(&march, 1, r, first_lanes(LANES), to_read(column_of(plane, plane->r, column + 1)));
    }
}

void ISA_NAME(sp_begin_z)(const Sheet *sheet, Part columns) {
    const March march = march_of(sheet->scheme, 2, sheet->work);
    for (int64_t column = columns.offset; column < columns.offset + columns.extent; column++)
        add_term(&march, 2, column_of(sheet, sheet->state, column), forcing_of(sheet, column),
                 column_of(sheet, sheet->r, column), (Part){1, march.scheme.size[2] - 2},
                 to_write(column_after(sheet, sheet->r, column)));
}

void ISA_NAME(sp_sweep_z)(const Sheet *sheet, Part columns) {
    const March march = march_of(sheet->scheme, 2, sheet->work);
    for (int64_t column = columns.offset; column < columns.offset + columns.extent; column++) {
        Lines state = column_of(sheet, sheet->state, column);
        keep_gas(&march, 2, state);
        eliminate(&march, 2, column_of(sheet, sheet->r, column), to_read(forcing_of(sheet, column)));
        substitute(&march, 2, state, first_lanes(march.scheme.size[0] - 2 - column * LANES),
                   to_write(column_after(sheet, sheet->state, column)));
        ISA_NAME(sp_begin_z)(sheet, (Part){column, 1});
    }
}
