/* A survey's rows. A row is the latest record of one benchmark on one device, with what docs/survey.md lists
 * added. */
#pragma once

#include "records/names.h"

/* Takes in a round's record. `*row` starts as NULL. */
void survey_row_add(json_t **row, json_t *record);

/* Sums up the rounds: the time is the median of their last third, and the drift its change from the first. */
void survey_row_finish(json_t *row, int rank);

/* Puts like devices together, the fastest first, and gives each row its `status`. */
bool survey_rank(json_t *rows, double threshold, Error *error);

/* What like devices have in common: their model and, for a CPU, its threads. */
Name survey_model(const json_t *row);
