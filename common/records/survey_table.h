/* A survey's rows, for people. */
#pragma once

#include "records/survey_rows.h"

Name survey_place(const json_t *row);   /* "node7 GPU-6f1c..." or "node7 rank 3" */
Name survey_finding(const json_t *row); /* "outlier: 21.0% more time than the median" */

void survey_print(const json_t *rows);
