#include "harness/plan.h"

#include <assert.h>

static int index_of(const Plan *plan, const char *knob) {
    int index = knob_find(plan->variant->knobs, knob);
    assert(index >= 0 && index < MAX_KNOBS && "a plan reads only the knobs that its variant lists");
    return index;
}

bool plan_is_given(const Plan *plan, const char *knob) {
    return plan->asked.given[index_of(plan, knob)];
}

Shape plan_shape(Plan *plan, const char *knob, Shape preset) {
    int index = index_of(plan, knob);
    plan->used.given[index] = true;
    return plan->used.values[index] = plan->asked.given[index] ? plan->asked.values[index] : preset;
}

int64_t plan_number(Plan *plan, const char *knob, int64_t preset) {
    return plan_shape(plan, knob, shape_of(preset, 1, 1)).x;
}

int plan_choice(Plan *plan, const char *knob, int preset_index) {
    return (int)plan_number(plan, knob, preset_index);
}

void plan_isa(Plan *plan) {
    plan->isa = (Isa)plan_choice(plan, "isa", (int)isa_best());
    if (plan->isa > isa_best())
        error_set(plan->error, EXIT_CANNOT_RUN, "this processor has no %s", isa_name(plan->isa));
}

int plan_launch(Plan *plan, Launch launch) {
    assert(plan->launch_count < MAX_LAUNCHES);
    plan->launches[plan->launch_count] = launch;
    return plan->launch_count++;
}

int64_t plan_scratch(Plan *plan, int64_t bytes) {
    int64_t offset = plan->scratch_bytes;
    plan->scratch_bytes += round_up(bytes, 256);
    return offset;
}

bool plan_make(Plan *plan, const Job *job, const Device *device, const Variant *variant,
               const Settings *settings, Error *error) {
    *plan = (Plan){.job = job,
                   .device = device,
                   .variant = variant,
                   .error = error,
                   .asked = *settings,
                   .isa = isa_best()};
    if (failed(error))
        return false;
    plan->demand = job->benchmark->demand(job);
    variant->plan(plan);
    if (!failed(error))
        job->benchmark->buffers(plan);
    for (int i = 0; i < knob_count(variant->knobs); i++)
        if (settings->given[i] && !plan->used.given[i])
            error_set(error, EXIT_USAGE, "the knob %s has no effect on this job with these settings",
                      variant->knobs[i].name);
    for (int i = 0; i < plan->launch_count; i++)
        launch_check(device, &plan->launches[i], error);
    return !failed(error);
}

int64_t plan_bytes(const Plan *plan) {
    int64_t bytes = plan->scratch_bytes;
    for (int i = 0; i < MAX_BUFFERS; i++)
        bytes += plan->buffers[i].bytes;
    return bytes;
}
