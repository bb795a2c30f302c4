#include "tuned_cpu.h"

static const Knob knobs[] = {
    ISA_KNOB,
    {"near", KNOB_NUMBER, "1,513", "search", ""},
    {"probes", KNOB_NUMBER, "3,4,5,6", "search", ""},
    {"stretch", KNOB_NUMBER, "1024,2048,4096,8192,16384", "search",
     "bytes filtered before their candidates are settled"},
    {"prefetch", KNOB_NUMBER, "256,512,1024,2048,4096,8192", "search", "bytes to fetch ahead"},
    {0},
};

static void plan_tuned(Plan *plan) {
    Tuning *tuning = PLAN_DETAIL(Tuning, plan);
    tuning->isa = plan_isa(plan);
    tuning->probes = (int)plan_number(plan, "probes", 4);
    tuning->stretch = plan_number(plan, "stretch", 4096);
    tuning->prefetch = plan_number(plan, "prefetch", 1024);
    tuning->near = plan_number(plan, "near", 1);
    search_plan_threads(plan);
}

static void run_tuned(Run *run) {
    search_on_threads(run, ISA_PICK(search_find, PLAN_DETAIL(const Tuning, run->plan)->isa));
}

const Variant search_tuned_cpu = {.name = "tuned",
                                  .backend = BACKEND_CPU,
                                  .summary = "a vector filter on a few bytes, then two-way matching",
                                  .knobs = knobs,
                                  .plan = plan_tuned,
                                  .run = run_tuned};
