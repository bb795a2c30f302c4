/* What the tuned CPU variant's threads work on: a sheet, which is the points of one z (a plane) or of one y.
 *
 * In every field a row along x holds its five components one after another, each `pitch` elements long and
 * with its first interior point at the start of a vector. A column is the strip of a sheet, one vector wide,
 * that runs across its rows; a band is as many rows of a plane as a vector has lanes. */
#pragma once

#include "platform/isa.h"
#include "scheme.h"

typedef struct {
    const SpScheme *scheme;
    double *state, *r;     /* at point 1 of row 0 */
    const double *forcing; /* NULL if the pass across the other axis adds it */
    int64_t pitch;
    int64_t step; /* from a row to the next */
    int64_t next; /* to the sheet that this thread takes next, for prefetching */
    double *work; /* this thread's own */
} Sheet;

/* A thread's work space for each point of the longest line, and of one more vector. */
enum {
    SP_KEPT_VECTORS = 4 + 2 * SP_WAVES + SP_COMPONENTS,   /* the gas, the factors and the eliminated R */
    SP_WORK_VECTORS = SP_KEPT_VECTORS + 2 * SP_COMPONENTS /* and a transposed band of U and R */
};

typedef void Sweep(const Sheet *sheet, Part pieces);

/* Sets R to the z term of L, on some columns of a sheet of one y. */
ISA_DECLARE(void, sp_begin_z, (const Sheet *sheet, Part columns));

/* Adds the x and y terms of L to R on some bands of a plane, then does txinvr, xsolve and ninvr. */
ISA_DECLARE(void, sp_sweep_x, (const Sheet *plane, Part bands));

/* ysolve and pinvr on some columns of a plane. */
ISA_DECLARE(void, sp_sweep_y, (const Sheet *plane, Part columns));

/* zsolve, tzetar and add on some columns of a sheet of one y, and then sp_begin_z for the next step. */
ISA_DECLARE(void, sp_sweep_z, (const Sheet *sheet, Part columns));
