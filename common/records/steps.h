/* Finding step changes in a series of times. */
#pragma once

#include "platform/error.h"

/* Fills `levels` with the centre of the stretch that each of `count` times lies in. Neighbouring levels
 * differ only at a step: a significant change of `threshold` or more that lasts for three times at least. */
bool find_levels(const double *seconds, int count, double threshold, double *levels, Error *error);
