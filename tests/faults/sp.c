#include <math.h>

#include "../../SP/problem.h"
#include "faults.h"

/* Multiplies one element of the state, if this rank owns it. */
static void scale_element(Run *run, Shape point, int component, double factor) {
    const Layout *layout = &run->plan->layout;
    int cut = sp_cut_axis(run->device);
    Part owned = sp_owned(run->job, cut, run->job->rank);
    int64_t index = cut == 1 ? point.y : point.z;
    if (index < owned.offset || index >= owned.offset + owned.extent)
        return;
    double *state = run->buffers[SP_STATE], value = 0;
    double *element = state + sp_index(layout, point.x, point.y, point.z) + component * layout->stride[3];
    device_read(run->device, &value, element, sizeof value, run->error);
    value *= factor;
    device_write(run->device, element, &value, sizeof value, run->error);
}

static Shape inset_corner(const Job *job, int64_t inset) {
    return shape_of(job->size[0] - 1 - inset, job->size[1] - 1 - inset, job->size[2] - 1 - inset);
}

static void plant_nan(Run *run) {
    scale_element(run, shape_of(1, 2, 3), 2, NAN);
}

static void spoil_element(Run *run) {
    scale_element(run, inset_corner(run->job, 1), 4, 1.001);
}

/* No stencil reaches a corner, so only the error norm can tell. */
static void spoil_corner(Run *run) {
    scale_element(run, inset_corner(run->job, 0), 0, 1.1);
}

const Fault sp_faults[] = {{"nan", plant_nan}, {"element", spoil_element}, {"corner", spoil_corner}, {0}};
