/* What a GPU did during a measurement, from NVML. Without a GPU or without NVML there is none. */
#pragma once

#include <jansson.h>

#include "platform/device.h"

/* NVML's cumulative counters at one moment. */
typedef struct {
    double seconds;
    double joules;            /* negative where the card has no energy counter */
    uint64_t held_back_ns[2]; /* time spent below the full clock: for power, for heat */
    unsigned processes;       /* this one included */
} Counters;

typedef struct {
    void *card; /* NULL where there is no telemetry */
    Counters start;
} Telemetry;

/* Call before the first sample. */
Telemetry telemetry_begin(const Device *device);

/* Call straight after the last of `jobs` jobs, which took `job_seconds` each. Gives the record's
 * `telemetry`, or NULL: clock_mhz, memory_clock_mhz, temperature_c, throttle (a list of reasons, empty if
 * there were none), other_processes, and where the window allows, watts and joules for one job. */
json_t *telemetry_end(const Telemetry *telemetry, int64_t jobs, double job_seconds);

/* The part of that which follows from two readings and NVML's bit mask of clock-event reasons. */
json_t *telemetry_between(const Counters *start, const Counters *end, uint64_t reasons, int64_t jobs,
                          double job_seconds);
