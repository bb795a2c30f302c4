/* Judges a final state by its ten norms: against NASA's for a class, and otherwise against plain.c's. */
#include <jansson.h>

#include "definition.h"
#include "harness/text.h"
#include "platform/ranks.h"
#include "slabs.h"

#define TOLERANCE 1e-8

/* What rounding leaves of a norm once a run has converged on the smallest grid, with room to spare. */
#define ROUNDING 1e-12

static const struct {
    char class_name;
    double norms[2][SP_COMPONENTS]; /* of the residual and of the error */
} references[] = {
    {'S',
     {{0.02747031545133948, 0.010360746705285417, 0.016235745065095532, 0.015840557224455615,
       0.03484904060936246},
      {2.7289258557377225e-05, 1.0364446640837285e-05, 1.615479828716647e-05, 1.57507049944801e-05,
       3.417766618339053e-05}}},
    {'W',
     {{0.001893253733584, 0.0001717075447775, 0.0002778153350936, 0.0002887475409984, 0.003143611161242},
      {7.542088599534e-05, 6.512852253086e-06, 1.049092285688e-05, 1.128838671535e-05, 0.0001212845639773}}},
    {'A',
     {{2.4799822399300195, 1.1276337964368832, 1.5028977888770492, 1.421781621169518, 2.129211303513828},
      {0.0001090014029782055, 3.734395176928209e-05, 5.009278540654163e-05, 4.767109393952825e-05,
       0.00013621613399213}}},
    {'B',
     {{69.03293579998, 30.95134488084, 41.03336647017, 38.64769009604, 56.43482272596},
      {0.009810006190188, 0.00102282790567, 0.001720597911692, 0.001694479428231, 0.01847456263981}}},
    {'C',
     {{588.1691581829, 245.4417603569, 329.3829191851, 308.1924971891, 459.7223799176},
      {0.2598120500183, 0.02590888922315, 0.0513288641632, 0.04806073419454, 0.5483377491301}}},
    {'D',
     {{10446.96216887, 3204.427762578, 4648.680733032, 4238.923283697, 7588.412036136},
      {5.089471423669, 0.5323514855894, 1.187051008971, 1.083734951938, 11.64108338568}}},
    {'E',
     {{62553.87422609, 14953.17020012, 23475.95750586, 20910.99783534, 47704.12841218},
      {67.42735164909, 5.390656036938, 16.80647196477, 15.36963126457, 157.5330146156}}},
    {'F',
     {{92816.28449462, 22301.52287675, 34931.02358632, 31140.96186689, 74244.26448298},
      {268.3717702444, 20.30647554028, 67.34864248234, 59.4745130164, 541.7636652565}}},
};

static bool reference_norms(char class_name, Norms *norms) {
    for (int i = 0; i < COUNT_OF(references); i++)
        if (references[i].class_name == class_name) {
            FOR_COMPONENTS(m) {
                norms->residual[m] = references[i].norms[0][m];
                norms->error[m] = references[i].norms[1][m];
            }
            return true;
        }
    return false;
}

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

/* The plain computation works in the job's own memory wherever that is large enough, so that a grid which
 * fills the device can be verified too. The state is lost, and the forcing term is made again. */
static Norms plain_squares(Run *run) {
    enum { STATE, FORCING, R, UPPER, ARRAYS };
    Job alone = *run->job;
    alone.rank = 0;
    alone.ranks = 1;
    int64_t row = SP_COMPONENTS * alone.size[0], plane = row * alone.size[1];
    Layout layout = {0, {SP_COMPONENTS, row, plane, 1}, plane * alone.size[2]};
    int64_t field_bytes = layout.length * (int64_t)sizeof(double);
    const int64_t needed[ARRAYS] = {field_bytes, field_bytes, field_bytes, sp_plain_upper_bytes(&alone)};
    const int64_t at_hand[ARRAYS] = {run->plan->buffers[SP_STATE].bytes, run->plan->buffers[SP_FORCING].bytes,
                                     run->plan->scratch_bytes};
    void *arrays[ARRAYS] = {run->buffers[SP_STATE], run->buffers[SP_FORCING], run->scratch};
    for (int i = 0; i < ARRAYS; i++)
        if (needed[i] > at_hand[i])
            arrays[i] = device_allocate(run->device, needed[i], run->error);

    Norms sums = {0};
    if (!failed(run->error)) {
        Portion whole = sp_portion(&alone, run->device, arrays[STATE], arrays[FORCING], layout);
        sp_start(run, &whole);
        sp_plain_steps(run, &whole, (Field){arrays[R], layout}, arrays[UPPER]);
        sums = sp_squares(run, &whole);
        sp_generate(run);
    }
    for (int i = 0; i < ARRAYS; i++)
        if (needed[i] > at_hand[i] && arrays[i])
            device_free(run->device, arrays[i]);
    return sums;
}

static Norms plain_norms(Run *run) {
    Job *job = run->job;
    if (job->expected)
        return *(Norms *)job->expected;
    Norms norms = merge_norms(job, job->rank == 0 ? plain_squares(run) : (Norms){0});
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
    Norms found = merge_norms(job, sp_squares(run, &portion)), expected = {0};
    bool published = reference_norms(job->class_name, &expected);
    if (!published)
        expected = plain_norms(run);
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
