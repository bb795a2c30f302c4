/* Reading numbers and lists, and writing quantities. Gridmark never leaves the C locale. */
#pragma once

#include <stdio.h>

#include "platform/error.h"

BEGIN_C

/* strtod for decimal text that also takes Fortran's exponent letters, as in 1.5D-2. */
double read_real(const char *text, const char **end);

/* The whole of `text` as a number in a range, or a usage error that names `what`. */
bool parse_whole(const char *what, const char *text, int64_t least, int64_t most, int64_t *value,
                 Error *error);
bool parse_positive(const char *what, const char *text, double *value, Error *error);

/* "16", "16x8" or "16x8x2", each from 1 to `most`. Returns how many were given, or 0 after an error. */
int parse_extents(const char *what, const char *text, int64_t most, int64_t extents[3], Error *error);

/* The same with the missing axes 1. */
bool parse_shape(const char *what, const char *text, Shape *shape, Error *error);

/* Comma-separated lists. list_item() copies item `index`; list_find() gives -1 for a stranger. */
int list_length(const char *list);
void list_item(const char *list, int index, char *item, size_t size);
int list_find(const char *list, const char *item);

/* Appends to a string in a buffer of `size` bytes, cutting off what does not fit. */
void append(char *text, size_t size, const char *format, ...) PRINTF_LIKE(3, 4);

Short seconds_text(double seconds);                    /* "2.100 ms" */
Short figure_text(double value);                       /* four significant digits, no exponent */
Short extents_text(const int64_t *extents, int count); /* "64x64x64" */
Short shape_text(Shape shape);                         /* without trailing axes of 1 */
Short hex_text(uint64_t value);                        /* 16 lower-case digits */

END_C
