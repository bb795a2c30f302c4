#include "slabs.h"

#include <stdlib.h>

#include "platform/ranks.h"

typedef struct {
    Message *messages;
    int count;
} List;

/* The messages of one exchange. Rows go from where they lie to where they will, with no packing. */
typedef struct {
    Run *run;
    int cut;
    List sends, receives;
} Traffic;

/* No exchange has more messages than planes times peers in the halo, or than a slab's planes times ranks
 * times fields. */
static bool open_traffic(Traffic *traffic, Run *run) {
    int64_t most = (sp_share(run->job, 2, 0).extent + 2) * run->job->ranks * 2 * SP_HALO;
    Message *messages = host_allocate(2 * most * (int64_t)sizeof(Message), "SP's messages", run->error);
    *traffic =
        (Traffic){run, sp_cut_axis(run->device), {messages, 0}, {messages ? messages + most : NULL, 0}};
    return messages != NULL;
}

/* Lists the rows whose indices are `cut` along the cut axis and `other` along the third. */
static void list_rows(const Traffic *traffic, List *list, int rank, double *field, const Layout *layout,
                      Part cut, Part other) {
    Part rows = traffic->cut == 1 ? cut : other, planes = traffic->cut == 1 ? other : cut;
    for (int64_t k = planes.offset; k < planes.offset + planes.extent && rows.extent > 0; k++)
        list->messages[list->count++] = (Message){rank, field + sp_index(layout, 0, rows.offset, k),
                                                  rows.extent * layout->stride[1] * (int64_t)sizeof(double)};
}

static void exchange(Traffic *traffic) {
    ranks_exchange(traffic->run->device, traffic->sends.messages, traffic->sends.count,
                   traffic->receives.messages, traffic->receives.count, traffic->run->error);
    traffic->sends.count = traffic->receives.count = 0;
}

void sp_refresh_halo(Run *run) {
    const Job *job = run->job;
    const Layout *layout = &run->plan->layout;
    Traffic traffic;
    if (job->ranks == 1 || !open_traffic(&traffic, run))
        return;
    int cut = traffic.cut, me = job->rank;
    Part interior = {1, job->size[3 - cut] - 2};
    for (int peer = me - SP_HALO; peer <= me + SP_HALO; peer++) {
        if (peer < 0 || peer == me || peer >= job->ranks)
            continue;
        list_rows(&traffic, &traffic.sends, peer, run->buffers[SP_STATE], layout,
                  overlap(sp_share(job, cut, me), sp_held(job, cut, peer)), interior);
        list_rows(&traffic, &traffic.receives, peer, run->buffers[SP_STATE], layout,
                  overlap(sp_share(job, cut, peer), sp_held(job, cut, me)), interior);
    }
    exchange(&traffic);
    free(traffic.sends.messages);
}

SpLoan sp_plan_loan(Plan *plan, int64_t batch, int64_t spare_rows) {
    const Job *job = plan->job;
    int cut = sp_cut_axis(plan->device);
    if (job->ranks > job->size[cut] - 2)
        error_set(plan->error, EXIT_USAGE,
                  "SP gives each rank a slab of the %ld interior points along %c, so it cannot use %d ranks",
                  job->size[cut] - 2, "xyz"[cut], job -> ranks);

    SpLoan loan = {.batch = min64(batch, sp_share(job, 3 - cut, 0).extent), .layout = plan->layout};
    Layout *layout = &loan.layout;
    layout->origin += sp_held(job, cut, job->rank).offset * layout->stride[cut];
    layout->stride[2] = ((cut == 1 ? job->size[1] : loan.batch) + spare_rows) * layout->stride[1];
    layout->length = layout->origin + (cut == 1 ? loan.batch : job->size[2]) * layout->stride[2];
    loan.state = plan_scratch(plan, layout->length * (int64_t)sizeof(double) + BUFFER_SLACK);
    loan.r = plan_scratch(plan, layout->length * (int64_t)sizeof(double) + BUFFER_SLACK);
    return loan;
}

/* The sheets that a rank has on loan once `done` of its share are behind it. */
static Part batch_of(const Traffic *traffic, const SpLoan *loan, int rank, int64_t done) {
    Part share = sp_share(traffic->run->job, 3 - traffic->cut, rank);
    return overlap(share, (Part){share.offset + done, loan->batch});
}

/* Lists one field's way from the slabs to the borrowers, or back. The boundary only ever goes out, and only
 * U's. Each rank starts with a different peer. */
static void list_loan(Traffic *traffic, const SpLoan *loan, int64_t done, double *home, int64_t borrowed,
                      bool outwards) {
    const Run *run = traffic->run;
    const Job *job = run->job;
    List *home_list = outwards ? &traffic->sends : &traffic->receives;
    List *loan_list = outwards ? &traffic->receives : &traffic->sends;
    Part (*slab_of)(const Job *, int, int) = outwards && borrowed == loan->state ? sp_owned : sp_share;
    Part mine = {0, batch_of(traffic, loan, job->rank, done).extent};
    for (int turn = 0; turn < job->ranks; turn++) {
        int peer = (job->rank + turn) % job->ranks;
        list_rows(traffic, home_list, peer, home, &run->plan->layout, slab_of(job, traffic->cut, job->rank),
                  batch_of(traffic, loan, peer, done));
        list_rows(traffic, loan_list, peer, (double *)(run->scratch + borrowed), &loan->layout,
                  slab_of(job, traffic->cut, peer), mine);
    }
}

void sp_work_on_loan(Run *run, const SpLoan *loan, double *r, SpReturn returned,
                     void (*work)(Run *run, int64_t sheets)) {
    const Job *job = run->job;
    double *state = run->buffers[SP_STATE];
    Traffic traffic;
    if (!open_traffic(&traffic, run))
        return;
    int64_t largest_share = sp_share(job, 3 - traffic.cut, 0).extent;
    for (int64_t done = 0; done < largest_share && !failed(run->error); done += loan->batch) {
        run_phase(run, "exchange");
        list_loan(&traffic, loan, done, state, loan->state, true);
        list_loan(&traffic, loan, done, r, loan->r, true);
        exchange(&traffic);

        int64_t sheets = batch_of(&traffic, loan, job->rank, done).extent;
        if (sheets > 0)
            work(run, sheets);

        run_phase(run, "exchange");
        if (returned == SP_RETURN_R)
            list_loan(&traffic, loan, done, r, loan->r, false);
        else
            list_loan(&traffic, loan, done, state, loan->state, false);
        exchange(&traffic);
    }
    free(traffic.sends.messages);
}
