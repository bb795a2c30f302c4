/* Between the tuned CPU variant and its vector loop. */
#pragma once

#include "threads.h"

/* plan->detail */
typedef struct {
    int streams; /* a power of two */
} Tuning;

ISA_DECLARE(void, search_find, (const Plan *plan, const Pass *pass, Part part, Matches *matches));
