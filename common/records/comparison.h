/* The row of a comparison, as the object that `compare --json` prints (see docs/regressions.md). */
#pragma once

#include "records/pairing.h"
#include "records/statistics.h"

/* The first four are those of Change. */
typedef enum {
    ROW_SLOWER,
    ROW_FASTER,
    ROW_SAME,
    ROW_INCONCLUSIVE,
    ROW_FAILED,
    ROW_MISSING_OLD,
    ROW_MISSING_NEW,
    ROW_VERDICT_COUNT
} RowVerdict;

RowVerdict row_verdict(const json_t *row);

/* Whether both sides have a time, so that the pair takes a share of the rate of false alarms. */
bool is_testable(const Pair *pair);

/* NULL for a pair that ran on neither side. `interleaved` says that the nth process of one side ran
 * next to the nth of the other. `scratch` has room for a side. */
json_t *comparison_row(const Pair *pair, Rule rule, bool interleaved, double *scratch);
