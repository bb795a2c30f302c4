/* SP over several ranks. Each keeps a slab of the grid (see sp_cut_axis). For the phases that run along the
 * cut axis, a rank borrows whole sheets of U and R, a few at a time, from all the others: planes of one z if
 * y is cut, and sheets of one y if z is. It runs the single-process kernels on them and gives the result
 * back.
 *
 * The variant's layout must keep each row along x in one piece, from its element (0, j, k, 0) on, with the
 * rows of a plane side by side. R shares it. */
#pragma once

#include "problem.h"

BEGIN_C

typedef struct {
    int64_t batch;    /* the most sheets that are on loan to a rank at once */
    Layout layout;    /* theirs: the variant's but for stride[2] and origin. They count from 0. */
    int64_t state, r; /* their offsets in the scratch memory */
} SpLoan;

/* After plan->layout is set. Each borrowed plane has room for `spare_rows` more. Refuses too many ranks. */
SpLoan sp_plan_loan(Plan *plan, int64_t batch, int64_t spare_rows);

typedef enum { SP_RETURN_STATE, SP_RETURN_R } SpReturn;

/* Collective: borrows this rank's share of the sheets, batch by batch, and calls `work` with the number in
 * each. `r` is the slab's R. Time counts as "exchange" until `work` starts a phase of its own. */
void sp_work_on_loan(Run *run, const SpLoan *loan, double *r, SpReturn returned,
                     void (*work)(Run *run, int64_t sheets));

/* Collective: brings the halo of the state up to date. With one rank it does nothing. */
void sp_refresh_halo(Run *run);

END_C
