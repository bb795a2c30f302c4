/* The result blocks of the NAS Parallel Benchmarks and their ports, as records. */
#pragma once

#include "harness/lines.h"
#include "harness/text.h"
#include "records/store.h"

/* The `source` of such a record. Its back end and variant are "unknown". */
#define NPB_LOG_SOURCE "npb-log"

/* Reads on from the line that `lines` holds, and returns the number of results. Runs that began and gave
 * none are reported on standard error. */
int64_t npb_log_read(Lines *lines, RecordVisitor visit, void *context);
