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

/* The interior planes, by their index along z, that this rank advances: 1 to n_z - 2 for a single process. */
static inline Part sp_slab(const Job *job) {
    Part slab = part_of(job->size[2] - 2, job->ranks, job->rank);
    slab.offset++;
    return slab;
}

/* The planes that its buffers hold: its slab and the halo, as far as the grid goes. */
static inline Part sp_held_planes(const Job *job) {
    Part slab = sp_slab(job);
    int64_t first = max64(slab.offset - SP_HALO, 0);
    Part held = {first, min64(slab.offset + slab.extent + SP_HALO, job->size[2]) - first};
    return held;
}

PORTABLE int64_t sp_index(const Layout *layout, int64_t i, int64_t j, int64_t k) {
    return layout->origin + i * layout->stride[0] + j * layout->stride[1] + k * layout->stride[2];
}

/* One array for each component of the held planes, with x fastest. Rows are padded so that each one's first
 * interior point lies at a multiple of `alignment` elements. */
static inline Layout sp_planar_layout(const Job *job, int64_t alignment) {
    Part held = sp_held_planes(job);
    int64_t row = round_up(job->size[0], alignment), plane = row * job->size[1], array = plane * held.extent;
    Layout layout = {
        alignment - 1 - held.offset * plane, {1, row, plane, array}, SP_COMPONENTS * array + alignment};
    return layout;
}

extern const Variant sp_baseline_cpu, sp_baseline_cuda, sp_tuned_cpu, sp_tuned_cuda;

void sp_generate(Run *run);
void sp_verify(Run *run, Verdict *verdict);
bool sp_load(Job *job, const Sources *sources, Error *error);

END_C
