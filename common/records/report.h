/* What people, and the tools made for NPB, read of a run. */
#pragma once

#include <jansson.h>

#include "harness/measure.h"

/* NPB's block for one benchmark, then Gridmark's own lines. */
void report_print(const Measurement *measurement, const json_t *record);

/* One table for an array of records. */
void report_summary(const json_t *records);

/* "3090 GFLOP/s" and "0.4%"; "-" where the record has none. */
Short rate_text(const json_t *record);
Short spread_text(const json_t *record);
