/* The ten norms of a state, summed where it lies. */
#include "verify.h"

typedef struct {
    Portion portion;
    Norms *sums;
} Summing;

PORTABLE void add_squares(double sums[SP_COMPONENTS], const Real values[SP_COMPONENTS], int64_t lanes) {
    FOR_LANES(lane) {
        FOR_COMPONENTS(m)
            sums[m] += lane < lanes ? LANE(values[m], lane) * LANE(values[m], lane) : 0;
    }
}

SPAN_KERNEL(sp_sum_residuals, Summing) {
    const Portion *portion = &args->portion;
    double sums[SP_COMPONENTS] = {0};
    FOR_BOX(stretch, span, portion->interior) {
        Real residual[SP_COMPONENTS];
        residual_at(portion, points_at(&portion->interior, stretch), residual);
        add_squares(sums, residual, stretch.count);
    }
    FOR_COMPONENTS(m)
        merge_real(&args->sums->residual[m], sums[m]);
}

SPAN_KERNEL(sp_sum_errors, Summing) {
    const Portion *portion = &args->portion;
    double sums[SP_COMPONENTS] = {0}, unphysical = 0;
    FOR_BOX(stretch, span, portion->owned) {
        Points points = points_at(&portion->owned, stretch);
        Real s[3], u[SP_COMPONENTS];
        coordinates_of(&portion->grid, points, s);
        fetch(&portion->state, points, u);
        Real pressure = flow_of(u).p;
        FOR_LANES(lane)
            unphysical += lane < stretch.count && !(LANE(u[0], lane) > 0 && LANE(pressure, lane) > 0);
        FOR_COMPONENTS(m)
            u[m] -= exact_at(m, s);
        add_squares(sums, u, stretch.count);
    }
    FOR_COMPONENTS(m)
        merge_real(&args->sums->error[m], sums[m]);
    merge_real(&args->sums->unphysical, unphysical);
}

#if HOST_PASS

Norms sp_squares(Run *run, const Portion *portion) {
    Norms sums = {0};
    Summing summing = {*portion, run_totals(run, sizeof sums)};
    run_span(run, &sp_sum_residuals, &summing, points_in(portion->interior));
    run_span(run, &sp_sum_errors, &summing, points_in(portion->owned));
    run_collect(run, &sums, summing.sums, sizeof sums);
    return sums;
}

#endif
