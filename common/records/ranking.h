/* The outcome of a sweep, from an array of its records. */
#pragma once

#include <jansson.h>

#include "platform/error.h"

/* A table for each job, fastest first, then the points that have no time. */
void ranking_print(const json_t *records);

/* Sets the error if a point failed, or if none could run. */
void ranking_judge(const json_t *records, Error *error);
