#include "tuned_cpu.h"

static const Knob knobs[] = {
    ISA_KNOB,
    {"streams", KNOB_CHOICE, "1,2,4,8,16,32,64", "search", "pages that a thread fetches ahead, side by side"},
    {0},
};

static void plan_tuned(Plan *plan) {
    plan_isa(plan);
    PLAN_DETAIL(Tuning, plan)->streams = 1 << plan_choice(plan, "streams", 3);
    search_plan_threads(plan);
}

static void run_tuned(Run *run) {
    search_on_threads(run, ISA_PICK(search_find, run->plan->isa));
}

const Variant search_tuned_cpu = {
    .name = "tuned",
    .backend = BACKEND_CPU,
    .summary = "a vector filter on a few bytes, then two-way matching",
    .knobs = knobs,
    .plan = plan_tuned,
    .run = run_tuned,
};
