/* Making records. */
#pragma once

#include <jansson.h>

#include "harness/measure.h"

/* What every record starts with: schema, kind, run, date, label, back end, threads, machine and build.
 * `label` may be NULL. */
json_t *record_new(const char *kind, const char *label, const Device *device);

/* Adds what was to be run. */
void record_job(json_t *record, const Job *job, const Variant *variant);

/* Adds what ran and the verdict, and the times only if the answer was right. */
void record_measurement(json_t *record, const Measurement *measurement);

/* Adds the samples of a verified job, with their median and spread. */
void record_samples(json_t *record, const double *samples, int count);

/* Marks a job that did not come to a verdict, as "skipped" or "failed". */
void record_unmeasured(json_t *record, const char *verification, const char *reason);

/* The given knobs, by name. */
json_t *knobs_json(const Knob *knobs, const Settings *settings);

/* The reverse. Knobs that are set already keep their values. */
bool knobs_from_json(const Knob *knobs, const json_t *object, Settings *settings, Error *error);

/* One line on standard output. */
void record_print(const json_t *record);

extern const char gridmark_version[];
