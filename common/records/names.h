/* Names for configurations, with as much detail as tells them apart. */
#pragma once

#include "records/evidence.h"

typedef struct {
    char text[400];
} Name;

/* "sp A cuda tuned". The respects in `details`, a bit for each Level from LEVEL_KNOBS on, are added. */
Name name_of(const json_t *setup, unsigned details);

/* The bits of the levels in which these differ among themselves. */
unsigned varying_levels(Observations observations);

/* An object with that name and the benchmark, class, back end and variant. */
json_t *heading_of(const json_t *setup, unsigned details);
