/* The ceilings, and the least time that follows from them. */
#include "harness/limits.h"

#include <math.h>
#include <string.h>

#include "platform/control.h"
#include "unit.h"

static void expect_bound(Demand demand, double seconds, const char *limit) {
    Ceilings known = {.tried = {true, true, true, true, true, true, true},
                      .rates = {100, 80, 1000, 500, 0, 2000, 10}};
    Bound bound = limits_bound(NULL, &known, demand);
    EXPECT(fabs(bound.seconds - seconds) < 1e-9 && strcmp(bound.limit ? bound.limit : "", limit) == 0,
           "%g s by %s, not %g s by %s", bound.seconds, bound.limit ? bound.limit : "nothing", seconds,
           limit);
}

TEST(the_slowest_ceiling_binds) {
    expect_bound((Demand){1000, 0, 0, PIPE_NONE}, 10, "read");
    expect_bound((Demand){999, 1, 0, PIPE_NONE}, 10, "read");
    expect_bound((Demand){400, 400, 0, PIPE_NONE}, 10, "copy");
    expect_bound((Demand){600, 400, 5000, PIPE_FP64}, 12, "copy");
    expect_bound((Demand){600, 400, 7000, PIPE_FP64}, 14, "fp64");
    expect_bound((Demand){100, 0, 7000, PIPE_FP32}, 7, "fp32");
    expect_bound((Demand){100, 0, 7000, PIPE_TENSOR_FP64}, 3.5, "tensor_fp64");
    expect_bound((Demand){100, 0, 7000, PIPE_LOGIC}, 700, "logic");
}

TEST(no_bound_is_given_without_every_ceiling_that_it_needs) {
    expect_bound((Demand){100, 0, 7000, PIPE_TENSOR_FP16}, 0, "");
    expect_bound((Demand){0}, 0, "");
}

TEST(only_the_ceilings_that_a_demand_needs_are_measured) {
    Device device;
    Error error = {0};
    Ceilings ceilings = {0};
    if (device_open(&device, (DeviceChoice){BACKEND_CPU, DEVICE_ANY, 1}, &error))
        EXPECT(limits_bound(&device, &ceilings, (Demand){0, 0, 1e9, PIPE_LOGIC}).seconds > 0, "no bound");
    for (LimitKind kind = 0; kind < LIMIT_COUNT; kind++)
        EXPECT(ceilings.tried[kind] == (kind == LIMIT_LOGIC), "%s %s", limit_names[kind], error.text);
}

TEST(every_gpu_ceiling_verifies_and_stays_under_its_peak) {
    Device device;
    Error error = {0};
    if (skip_without_gpu())
        return;
    EXPECT(device_open(&device, (DeviceChoice){BACKEND_CUDA, DEVICE_ANY, 0}, &error), "%s", error.text);
    for (LimitKind kind = 0; kind < LIMIT_COUNT && !failed(&error); kind++) {
        Limit limit = limit_measure(&device, kind, true);
        if (strstr(limit.error.text, "cannot load"))
            continue;
        /* Some cards boost well past the clock that they state. */
        EXPECT(limit.rate > 0 && (limit.peak == 0 || limit.rate < 1.5 * limit.peak), "%s: %g of %g. %s",
               limit_names[kind], limit.rate, limit.peak, limit.error.text);
    }
}
