/* Between the tuned CPU variant and its vector loop. */
#pragma once

#include "threads.h"

/* plan->detail */
typedef struct {
    Isa isa;
    int probes;
    int64_t stretch, prefetch, near;
} Tuning;

ISA_DECLARE(void, search_find, (const Plan *plan, const Pass *pass, Part part, Matches *matches));
