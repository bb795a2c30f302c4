/* What, besides the time, sets two groups of observations apart. */
#pragma once

#include "records/evidence.h"

/* An array of {what, old, new}, all text: machine, build, threads, knobs and the like. A side that is not of
 * one mind gives its first few values. Both sides have observations. */
json_t *differences_between(Observations old, Observations new);

/* Appends "driver: 550.54 -> 560.28". */
void append_difference(char *text, size_t size, const json_t *difference);

/* An array of {name, old, new}: each phase's median seconds, the one that moved most first. It is empty
 * unless both sides have section times. `scratch` has room for a side. */
json_t *phases_between(Observations old, Observations new, double *scratch);
