/* Tables for people, with aligned columns or in Markdown. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "platform/portable.h"

typedef struct {
    json_t *cells; /* row by row, the headings first */
    int columns;
    uint64_t right; /* a bit for each column that is aligned to the right */
} Table;

/* `headings` is a comma-separated list; one that starts with '>' is aligned to the right. */
Table table_new(const char *headings);

/* Adds the next cell; a row ends when it is full. */
void table_cell(Table *table, const char *format, ...) PRINTF_LIKE(2, 3);

/* Each of these prints the table, unless it has only headings, and releases it. Cells stay text: control
 * characters become blanks, and Markdown's and HTML's special characters are escaped in Markdown. */
void table_print(Table *table, FILE *file);
void table_print_markdown(Table *table, FILE *file);
