/* Tuning files: record files whose winners are keyed by device, benchmark, variant and size. */
#pragma once

#include <jansson.h>

/* The knobs of the latest winner in `tunings` for the job that `record` describes, or NULL. */
const json_t *tuning_find(const json_t *tunings, const json_t *record);
