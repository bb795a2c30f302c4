/* A comparison for people, or for programs. */
#pragma once

#include "records/comparison.h"
#include "records/table.h"

typedef enum { STYLE_TABLE, STYLE_MARKDOWN, STYLE_JSON } Style;

typedef struct {
    Style style;
    int rows, paired, counts[ROW_VERDICT_COUNT];
    Table results, phases;
    json_t *differences; /* by their text: {difference, first row, count of rows} */
} ComparisonReport;

ComparisonReport comparison_report_new(Style style);
void comparison_report_add(ComparisonReport *report, const json_t *row);

/* Prints to standard output and releases all but the counts. */
void comparison_report_finish(ComparisonReport *report, double threshold);
