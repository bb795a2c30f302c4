/* Records to be read, all of them or only each configuration's latest. */
#pragma once

#include "records/store.h"

typedef struct {
    char *const *paths;
    int count;
    int64_t latest; /* 0 for all */
} Selection;

/* records_visit() for those that are selected, in the order in which they were read. */
bool selection_visit(Selection selection, RecordVisitor visit, void *context, Error *error);
