/* The ten norms of a state, summed where it lies. */
#include "definition.h"

typedef struct {
    Portion portion;
    Norms *sums;
} Summing;

SPAN_KERNEL(sp_sum_squares, Summing) {
    const Portion *portion = &args->portion;
    Norms sums = {{0}, {0}, 0};
    FOR_SPAN(task, span) {
        Point point = point_in(&portion->owned, task);
        double s[3], u[SP_COMPONENTS], residual[SP_COMPONENTS] = {0};
        coordinates_of(&portion->grid, point, s);
        fetch(&portion->state, place_in(&portion->state, point), u);
        if (is_interior(&portion->grid, point))
            residual_at(portion, point, residual);
        sums.unphysical += !(u[0] > 0 && flow_of(u).p > 0);
        FOR_COMPONENTS(m) {
            double error = u[m] - exact_at(m, s);
            sums.residual[m] += residual[m] * residual[m];
            sums.error[m] += error * error;
        }
    }
    FOR_COMPONENTS(m) {
        merge_real(&args->sums->residual[m], sums.residual[m]);
        merge_real(&args->sums->error[m], sums.error[m]);
    }
    merge_real(&args->sums->unphysical, sums.unphysical);
}

#if HOST_PASS

Norms sp_squares(Run *run, const Portion *portion) {
    Norms sums = {0};
    Summing summing = {*portion, device_allocate(run->device, sizeof sums, run->error)};
    if (!summing.sums)
        return sums;
    device_write(run->device, summing.sums, &sums, sizeof sums, run->error);
    run_span(run, &sp_sum_squares, &summing, points_in(portion->owned));
    device_read(run->device, &sums, summing.sums, sizeof sums, run->error);
    device_free(run->device, summing.sums);
    return sums;
}

#endif
