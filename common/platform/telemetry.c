#include "platform/telemetry.h"

#include <math.h>

#include "platform/library.h"

/* NVML's constants and signatures, since its header may be absent. */
enum { NVML_SUCCESS = 0, NVML_INSUFFICIENT_SIZE = 7 };
enum { NVML_CLOCK_SM = 1, NVML_CLOCK_MEMORY = 2, NVML_SENSOR_GPU = 0 };
enum { REASON_POWER_CAP = 0x4, REASON_SLOWDOWN = 0x8, REASON_THERMAL = 0x60, REASON_POWER_BRAKE = 0x80 };

typedef struct {
    uint64_t reference_us, violation_ns;
} Violation;

typedef int Start(void);
typedef int FindCard(const char *uuid, void **card);
typedef int ReadGauge(void *card, int which, unsigned *value);
typedef int ReadWord(void *card, uint64_t *value);
typedef int ReadViolation(void *card, int policy, Violation *value);
typedef int ListProcesses(void *card, unsigned *count, void *processes);

/* A function that this driver lacks is a call that failed. */
#define NVML(Type, name, ...) (nvml_function(name) ? ((Type *)nvml_function(name))(__VA_ARGS__) : -1)

/* The energy counter moves about ten times a second, so over this long it is within 5%. */
#define LEAST_ENERGY_SECONDS 2.0

/* The jobs must fill this much of the window for its mean power to be theirs. */
#define LEAST_BUSY_SHARE 0.75

/* Time held back for less than this share of the window slowed nothing that a record would show. */
#define LEAST_THROTTLED_SHARE 0.01

static void (*nvml_function(const char *name))(void) {
    static Library nvml = {.title = "NVML", .files = {"libnvidia-ml.so.1"}, .remedy = "NVIDIA's driver"};
    Error ignored = {0};
    return library_function(&nvml, name, &ignored);
}

static bool nvml_ready(void) {
    static bool tried, ready;
    if (!tried)
        ready = NVML(Start, "nvmlInit_v2", ) == NVML_SUCCESS;
    tried = true;
    return ready;
}

static Counters read_counters(void *card) {
    Counters counters = {.joules = -1};
    uint64_t millijoules = 0;
    if (NVML(ReadWord, "nvmlDeviceGetTotalEnergyConsumption", card, &millijoules) == NVML_SUCCESS)
        counters.joules = (double)millijoules / 1e3;
    counters.seconds = wall_seconds();
    for (int policy = 0; policy < COUNT_OF(counters.held_back_ns); policy++) {
        Violation violation = {0};
        if (NVML(ReadViolation, "nvmlDeviceGetViolationStatus", card, policy, &violation) == NVML_SUCCESS)
            counters.held_back_ns[policy] = violation.violation_ns;
    }
    /* With no room for a list, NVML gives the count alone. Process ids would mislead in a container. */
    unsigned count = 0;
    if (NVML(ListProcesses, "nvmlDeviceGetComputeRunningProcesses_v3", card, &count, NULL) ==
        NVML_INSUFFICIENT_SIZE)
        counters.processes = count;
    return counters;
}

Telemetry telemetry_begin(const Device *device) {
    void *card = NULL;
    if (device->backend != BACKEND_CUDA || !nvml_ready() ||
        NVML(FindCard, "nvmlDeviceGetHandleByUUID", device->uuid, &card) != NVML_SUCCESS)
        return (Telemetry){0};
    return (Telemetry){card, read_counters(card)};
}

static json_t *throttle_names(const Counters *start, const Counters *end, uint64_t reasons) {
    /* The first two are in the order of `held_back_ns`. */
    static const struct {
        const char *name;
        uint64_t mask;
    } known[] = {{"power cap", REASON_POWER_CAP},
                 {"temperature", REASON_THERMAL},
                 {"hardware slowdown", REASON_SLOWDOWN},
                 {"power brake", REASON_POWER_BRAKE}};
    double least_ns = LEAST_THROTTLED_SHARE * (end->seconds - start->seconds) * 1e9;
    json_t *names = json_array();
    for (int i = 0; i < COUNT_OF(known); i++) {
        bool earlier = i < COUNT_OF(end->held_back_ns) &&
                       (double)end->held_back_ns[i] - (double)start->held_back_ns[i] > least_ns;
        if (earlier || reasons & known[i].mask)
            json_array_append_new(names, json_string(known[i].name));
    }
    return names;
}

json_t *telemetry_between(const Counters *start, const Counters *end, uint64_t reasons, int64_t jobs,
                          double job_seconds) {
    int64_t others = max64(max64(start->processes, end->processes) - 1, 0);
    json_t *telemetry = json_pack("{s:o, s:I}", "throttle", throttle_names(start, end, reasons),
                                  "other_processes", (json_int_t)others);
    double window = end->seconds - start->seconds;
    if (start->joules >= 0 && end->joules > start->joules && others == 0 && window >= LEAST_ENERGY_SECONDS &&
        (double)jobs * job_seconds >= LEAST_BUSY_SHARE * window) {
        double watts = (end->joules - start->joules) / window;
        json_object_set_new(telemetry, "watts", json_real(round(watts)));
        json_object_set_new(telemetry, "joules", json_real(watts * job_seconds));
    }
    return telemetry;
}

static json_t *read_gauge(void *card, const char *function, int which) {
    unsigned value = 0;
    return NVML(ReadGauge, function, card, which, &value) == NVML_SUCCESS ? json_integer(value) : NULL;
}

json_t *telemetry_end(const Telemetry *telemetry, int64_t jobs, double job_seconds) {
    void *card = telemetry->card;
    if (!card)
        return NULL;
    /* Reasons and gauges first: they change once the card is idle. */
    uint64_t reasons = 0;
    if (NVML(ReadWord, "nvmlDeviceGetCurrentClocksThrottleReasons", card, &reasons) != NVML_SUCCESS)
        reasons = 0;
    json_t *clock = read_gauge(card, "nvmlDeviceGetClockInfo", NVML_CLOCK_SM);
    json_t *memory_clock = read_gauge(card, "nvmlDeviceGetClockInfo", NVML_CLOCK_MEMORY);
    json_t *temperature = read_gauge(card, "nvmlDeviceGetTemperature", NVML_SENSOR_GPU);
    Counters end = read_counters(card);
    json_t *result = json_pack("{s:o*, s:o*, s:o*}", "clock_mhz", clock, "memory_clock_mhz", memory_clock,
                               "temperature_c", temperature);
    json_object_update_new(result, telemetry_between(&telemetry->start, &end, reasons, jobs, job_seconds));
    return result;
}
