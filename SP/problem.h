/* SP, NASA's scalar pentadiagonal solver: what its variants, generator and verifier share.
 *
 * A variant's plan sets plan->layout, which the state and the forcing term both follow: component m of
 * point (i, j, k) is element origin + i stride[0] + j stride[1] + k stride[2] + m stride[3] of `length`.
 * Indices are those of the whole grid. Elements that belong to no point start as 0 and are never looked at
 * again, so a variant may pad and align as it likes. R is the variant's own, in its scratch memory. */
#pragma once

#include "harness/seam.h"
#include "scheme.h"

BEGIN_C

enum {
    SP_STATE,  /* U, boundary included; run() advances it in place and leaves the boundary as it is */
    SP_FORCING /* -L(U*) at the interior points, and 0 elsewhere */
};

enum { SP_LEAST_SIZE = 6 }; /* of an axis */

/* Several ranks cut the grid into slabs across one axis: the one that suits the back end's kernels. */
static inline int sp_cut_axis(const Device *device) {
    return device->backend == BACKEND_CPU ? 1 : 2;
}

/* A rank's share of the interior indices along an axis: 1 to n - 2 for a single process. */
static inline Part sp_share(const Job *job, int axis, int rank) {
    Part share = part_of(job->size[axis] - 2, job->ranks, rank);
    share.offset++;
    return share;
}

/* The indices that its buffers hold, if that axis is cut: its share and the halo, as far as the grid goes. */
static inline Part sp_held(const Job *job, int axis, int rank) {
    Part share = sp_share(job, axis, rank);
    int64_t first = max64(share.offset - SP_HALO, 0);
    Part held = {first, min64(share.offset + share.extent + SP_HALO, job->size[axis]) - first};
    return held;
}

/* The share, with the boundary that it touches: every index of the axis has one owner. */
static inline Part sp_owned(const Job *job, int axis, int rank) {
    Part share = sp_share(job, axis, rank);
    Part owned = {share.offset - (rank == 0), share.extent + (rank == 0) + (rank == job->ranks - 1)};
    return owned;
}

/* The first two for this rank, along z. */
static inline Part sp_slab(const Job *job) {
    return sp_share(job, 2, job->rank);
}

static inline Part sp_held_planes(const Job *job) {
    return sp_held(job, 2, job->rank);
}

PORTABLE int64_t sp_index(const Layout *layout, int64_t i, int64_t j, int64_t k) {
    return layout->origin + i * layout->stride[0] + j * layout->stride[1] + k * layout->stride[2];
}

extern const Variant sp_baseline_cpu, sp_baseline_cuda, sp_tuned_cpu, sp_tuned_cuda;

void sp_generate(Run *run);
void sp_verify(Run *run, Verdict *verdict);
bool sp_load(Job *job, const Sources *sources, Error *error);

END_C
