/* Pairing like with like between two sets of records. */
#pragma once

#include "records/names.h"

/* Each side is one configuration; one side may be empty. */
typedef struct {
    Observations old, new;
    unsigned details; /* the levels that its name needs, for name_of() */
    bool crossed;     /* while pairing: a lone side that has since been paired with a log, or as one */
} Pair;

typedef struct {
    Pair *items; /* for free() */
    int count;
} Pairs;

/* Sides must agree up to LEVEL_CODE, or only up to LEVEL_JOB if `across`; a sweep's also in their knobs.
 * Finer levels matter only where a side holds several configurations. A log stands against all plain runs of
 * its benchmark and class. Pairs come in the order in which their records were read. */
bool pair_up(Observations old, Observations new, bool across, Pairs *pairs, Error *error);
