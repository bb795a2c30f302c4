/* A Matrix Market file while it is being read. docs/mm-files.md lists the forms. */
#pragma once

#include "harness/lines.h"
#include "harness/text.h"
#include "problem.h"

typedef enum { FIELD_REAL, FIELD_INTEGER, FIELD_PATTERN } Field;

typedef struct {
    Lines lines;
    bool coordinate; /* else an array, by columns */
    Field field;
    int mirror; /* entry (j, i) is this times entry (i, j); 0 for a general matrix */
    int64_t rows, columns, entries;
} Market;

/* Reads up to the size line, which is then the current one. Call lines_close() whether or not it fails. */
bool market_open(Market *market, const char *path, Error *error);

/* Reads the rest into a zeroed row-major matrix. Every entry is finite in the precision. */
bool market_read(Market *market, bool fp64, double *matrix);
