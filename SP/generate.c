/* The initial state and the forcing term. The state's buffer first holds U*, so that L can be applied to it.
 */
#include "definition.h"

SPAN_KERNEL(sp_write_exact, Portion) {
    FOR_BOX(stretch, span, args->held) {
        Points points = points_at(&args->held, stretch);
        Real s[3], u[SP_COMPONENTS];
        coordinates_of(&args->grid, points, s);
        FOR_COMPONENTS(m) {
            u[m] = exact_at(m, s);
        }
        put(&args->state, points, u);
    }
}

SPAN_KERNEL(sp_write_forcing, Portion) {
    FOR_BOX(stretch, span, args->interior) {
        Points points = points_at(&args->interior, stretch);
        Real sum[SP_COMPONENTS];
        FOR_COMPONENTS(m)
            sum[m] = in_every_lane(0);
        add_operator(&args->grid, &args->state, points, sum);
        FOR_COMPONENTS(m) {
            sum[m] = -sum[m];
        }
        put(&args->forcing, points, sum);
    }
}

PORTABLE Real initial_at(int m, const Real s[3]) {
    Real product = in_every_lane(1);
    FOR_AXES(d) {
        Real low[3] = {s[0], s[1], s[2]}, high[3] = {s[0], s[1], s[2]};
        low[d] = in_every_lane(0);
        high[d] = in_every_lane(1);
        product *= 1 - (s[d] * exact_at(m, high) + (1 - s[d]) * exact_at(m, low));
    }
    return 1 - product;
}

/* The boundary keeps U*, so the held points are narrowed to the interior first. */
SPAN_KERNEL(sp_write_initial, Portion) {
    FOR_BOX(stretch, span, args->held) {
        Points points = points_at(&args->held, stretch);
        Real s[3], u[SP_COMPONENTS];
        coordinates_of(&args->grid, points, s);
        FOR_COMPONENTS(m) {
            u[m] = initial_at(m, s);
        }
        put(&args->state, points, u);
    }
}

#if HOST_PASS

Portion sp_portion(const Job *job, const Device *device, double *state, double *forcing, Layout layout) {
    Portion portion = {.grid = grid_of(job), .state = {state, layout}, .forcing = {forcing, layout}};
    for (int d = 0; d < 3; d++) {
        portion.interior.along[d] = (Part){1, job->size[d] - 2};
        portion.owned.along[d] = portion.held.along[d] = (Part){0, job->size[d]};
    }
    int cut = sp_cut_axis(device);
    portion.interior.along[cut] = sp_share(job, cut, job->rank);
    portion.owned.along[cut] = sp_owned(job, cut, job->rank);
    portion.held.along[cut] = sp_held(job, cut, job->rank);
    return portion;
}

Portion sp_portion_of(const Run *run) {
    return sp_portion(run->job, run->device, run->buffers[SP_STATE], run->buffers[SP_FORCING],
                      run->plan->layout);
}

static void clear(Run *run, const Field *field) {
    device_fill(run->device, field->values, 0, field->layout.length * (int64_t)sizeof(double), run->error);
}

void sp_start(Run *run, const Portion *portion) {
    clear(run, &portion->state);
    clear(run, &portion->forcing);
    run_span(run, &sp_write_exact, portion, points_in(portion->held));
    run_span(run, &sp_write_forcing, portion, points_in(portion->interior));
    Portion inner = *portion;
    for (int d = 0; d < 3; d++)
        inner.held.along[d] = overlap(portion->held.along[d], (Part){1, portion->grid.size[d] - 2});
    run_span(run, &sp_write_initial, &inner, points_in(inner.held));
}

void sp_generate(Run *run) {
    Portion portion = sp_portion_of(run);
    sp_start(run, &portion);
}

#endif
