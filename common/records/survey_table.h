/* A survey's rows. A row is the latest record of one benchmark on one device, with what docs/survey.md lists
 * added. */
#pragma once

#include "records/evidence.h"

/* Takes in a round's record. `*row` starts as NULL. */
void survey_row_add(json_t **row, json_t *record);

/* Sums up the rounds: the time is the median of their last third, and the drift its change from the first. */
void survey_row_finish(json_t *row, int rank);

/* Puts like devices together, the fastest first, and gives each row its `status`. */
bool survey_rank(json_t *rows, double threshold, Error *error);

Name survey_place(const json_t *row);   /* "node7 GPU-6f1c..." or "node7 rank 3" */
Name survey_finding(const json_t *row); /* "outlier: 21.0% more time than the median" */

void survey_print(const json_t *rows);
