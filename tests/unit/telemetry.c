/* What is concluded from NVML's readings. */
#include "platform/telemetry.h"

#include <stdlib.h>
#include <string.h>

#include "platform/control.h"
#include "records/fields.h"
#include "unit.h"

static const Counters start = {
    .seconds = 10, .joules = 5000, .held_back_ns = {7000000000, 0}, .processes = 1};

static void expect_telemetry(Counters end, uint64_t reasons, int64_t jobs, const char *expected) {
    json_t *telemetry = telemetry_between(&start, &end, reasons, jobs, 0.5);
    char *text = json_dumps(telemetry, JSON_COMPACT);
    EXPECT(strcmp(text, expected) == 0, "%s, not %s", text, expected);
    free(text);
    json_decref(telemetry);
}

static Counters after(double seconds) {
    Counters end = start;
    end.seconds += seconds;
    end.joules += 300 * seconds;
    return end;
}

#define QUIET "{\"throttle\":[],\"other_processes\":0"

TEST(joules_need_a_long_window_that_the_jobs_fill) {
    expect_telemetry(after(4), 0, 7, QUIET ",\"watts\":300.0,\"joules\":150.0}");
    expect_telemetry(after(1.5), 0, 3, QUIET "}");
    expect_telemetry(after(4), 0, 5, QUIET "}");
    Counters no_counter = after(4);
    no_counter.joules = -1;
    expect_telemetry(no_counter, 0, 8, QUIET "}");
}

TEST(a_shared_card_is_marked_and_gives_no_joules) {
    Counters end = after(4);
    end.processes = 3;
    expect_telemetry(end, 0, 8, "{\"throttle\":[],\"other_processes\":2}");
}

TEST(throttling_is_named_even_if_it_ended_before_the_last_sample) {
    enum { IDLE = 0x1, SLOWDOWN = 0x8, HARDWARE_THERMAL = 0x40 };
    expect_telemetry(after(1), IDLE, 1, QUIET "}");
    expect_telemetry(after(1), SLOWDOWN | HARDWARE_THERMAL, 1,
                     "{\"throttle\":[\"temperature\",\"hardware slowdown\"],\"other_processes\":0}");
    Counters end = after(1);
    end.held_back_ns[0] += 1000;
    expect_telemetry(end, 0, 1, QUIET "}");
    end.held_back_ns[0] += 200000000;
    expect_telemetry(end, 0, 1, "{\"throttle\":[\"power cap\"],\"other_processes\":0}");
}

TEST(a_gpu_is_found_by_its_uuid_alone) {
    Device device;
    Error error = {0};
    if (skip_without_gpu())
        return;
    EXPECT(device_open(&device, (DeviceChoice){BACKEND_CUDA, DEVICE_ANY, 0}, &error), "%s", error.text);
    device.index += 7;
    Telemetry telemetry = telemetry_begin(&device);
    json_t *found = telemetry_end(&telemetry, 1, 1);
    EXPECT(field_number(found, "clock_mhz") > 0 && field_number(found, "temperature_c") > 0, "no gauges");
    json_decref(found);
    strcpy(device.uuid, "GPU-00000000-0000-0000-0000-000000000000");
    telemetry = telemetry_begin(&device);
    EXPECT(!telemetry_end(&telemetry, 1, 1), "a stranger has telemetry");
}
