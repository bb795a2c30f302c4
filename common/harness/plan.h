/* Making a plan. */
#pragma once

#include "harness/seam.h"

/* Has the variant and the benchmark fill in a plan, and checks its knobs and launches. */
bool plan_make(Plan *plan, const Job *job, const Device *device, const Variant *variant,
               const Settings *settings, Error *error);

/* The device memory that it needs. */
int64_t plan_bytes(const Plan *plan);
