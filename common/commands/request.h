/* The options that run, sweep, tune and survey share. */
#pragma once

#include <jansson.h>

#include "commands/command.h"
#include "harness/job.h"
#include "harness/measure.h"

extern const Option device_options[]; /* --backend, --device, --threads */
extern const Option job_options[];    /* what to run, how to sample it, and where records go */

typedef struct {
    const Benchmark *benchmarks[MAX_BENCHMARKS]; /* those named, or else all */
    int benchmark_count;
    bool named;
    JobSpec spec;
    DeviceChoice device;
    Sampling sampling;
    const char *variant, *label, *record_path;
    bool json;
} Request;

bool request_device(const Arguments *arguments, DeviceChoice *choice, Error *error);

/* Checks all that can be checked without a device or an input file. Release the request in either case. */
bool request_parse(const Arguments *arguments, Request *request, Error *error);
void request_release(Request *request);

/* Splits --grid, --block or --set into a knob's name and its value. False for any other option. */
bool option_knob(GivenOption option, Short *name, const char **value, Error *error);

/* The knobs that the options set, for one variant. */
bool request_settings(const Arguments *arguments, const Benchmark *benchmark, const Variant *variant,
                      Settings *settings, Error *error);

/* Refuses input that can be read only once, for a command that reads it in several processes. */
bool request_can_reread(const Request *request, Error *error);

/* Appends a record to the --record file and prints it under --json. */
bool request_emit(const Request *request, const json_t *record, Error *error);
