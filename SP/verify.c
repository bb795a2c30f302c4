/* Judges a final state by its ten norms: against NASA's for a class, and otherwise against plain.c's. */
#include "verify.h"

#include <jansson.h>

#include "harness/text.h"
#include "platform/ranks.h"
#include "slabs.h"

#define TOLERANCE 1e-8

/* What rounding leaves of a norm once a run has converged on the smallest grid, with room to spare. */
#define ROUNDING 1e-12

/* From every rank's sums of squares. */
static Norms merge_norms(const Job *job, Norms sums) {
    double interior = (double)((job->size[0] - 2) * (job->size[1] - 2) * (job->size[2] - 2));
    ranks_sum_reals(sums.residual, SP_COMPONENTS);
    ranks_sum_reals(sums.error, SP_COMPONENTS);
    ranks_sum_reals(&sums.unphysical, 1);
    FOR_COMPONENTS(m) {
        sums.residual[m] = sqrt(sums.residual[m] / interior);
        sums.error[m] = sqrt(sums.error[m] / interior);
    }
    return sums;
}

static Norms plain_norms(Run *run) {
    Job *job = run->job;
    if (job->expected)
        return *(Norms *)job->expected;
    Norms norms = merge_norms(job, job->rank == 0 ? sp_plain_squares(run) : (Norms){0});
    if (!failed(run->error) && (job->expected = host_allocate(sizeof norms, "SP's norms", run->error)))
        *(Norms *)job->expected = norms;
    return norms;
}

/* One of NPB's two tables, and the first norm that is off. NaN is off. */
static void compare(Verdict *verdict, const char *title, const char *key, const double *found,
                    const double *expected, double slack) {
    json_t *list = json_array();
    append(verdict->preface, sizeof verdict->preface, " Comparison of RMS-norms of %s\n", title);
    for (int m = 0; m < SP_COMPONENTS; m++) {
        double difference = fabs(found[m] - expected[m]);
        bool near = difference <= TOLERANCE * expected[m] + slack;
        append(verdict->preface, sizeof verdict->preface, "%-10s%2d%20.12E%20.12E%20.12E\n",
               near ? "" : " FAILURE:", m + 1, found[m], expected[m], difference / expected[m]);
        json_array_append_new(list, isfinite(found[m]) ? json_real(found[m]) : json_null());
        if (!near && verdict->correct)
            append(verdict->why, sizeof verdict->why, "%s norm %d is %.13g, but should be %.13g", key, m + 1,
                   found[m], expected[m]);
        verdict->correct &= near;
    }
    json_object_set_new(verdict->result, key, list);
}

/* L's second differences magnify the rounding of U by the sum of 1 / h^2, which is 75 on a 6^3 grid. */
static double magnification(const Grid *grid) {
    const double *cells = grid->cells;
    return (cells[0] * cells[0] + cells[1] * cells[1] + cells[2] * cells[2]) / 75;
}

void sp_verify(Run *run, Verdict *verdict) {
    const Job *job = run->job;
    Portion portion = sp_portion_of(run);
    sp_refresh_halo(run);
    Norms found = merge_norms(job, sp_squares(run, &portion));
    const Norms *published = sp_reference(job->class_name);
    Norms expected = published ? *published : plain_norms(run);
    if (failed(run->error))
        return;

    verdict->correct = true;
    verdict->result = json_object();
    append(verdict->against, sizeof verdict->against,
           published ? "the reference values" : "a plain computation");
    append(verdict->preface, sizeof verdict->preface,
           " Verification being performed for class %c\n accuracy setting for epsilon = %20.12E\n",
           job->class_name, TOLERANCE);
    double slack = published ? 0 : ROUNDING;
    compare(verdict, "residual", "residual", found.residual, expected.residual,
            slack * magnification(&portion.grid));
    compare(verdict, "solution error", "error", found.error, expected.error, slack);
    if (expected.unphysical > 0) {
        verdict->correct = false;
        snprintf(verdict->why, sizeof verdict->why,
                 "the run diverged: dt = %g is too large for this grid, so try a smaller one", job->dt);
    }
}
