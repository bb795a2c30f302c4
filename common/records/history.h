/* Each configuration over time, as the objects that `history --json` prints (see docs/regressions.md). */
#pragma once

#include "records/evidence.h"

/* Visits each series, in the order in which their records were read. The observations are reordered. */
bool history_visit(Observations all, double threshold, RecordVisitor visit, void *context, Error *error);
