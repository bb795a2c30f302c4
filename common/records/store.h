/* Record files: JSON Lines that many processes may append to. */
#pragma once

#include <jansson.h>

#include "platform/error.h"

enum { RECORD_SCHEMA = 1 };

/* Jansson's flags for a record as one line. Fifteen digits print a typed decimal as it was typed. */
#define RECORD_FORMAT (JSON_COMPACT | JSON_REAL_PRECISION(15))

/* Finds out before anything is measured, and creates the file if need be. `path` may be NULL. */
bool records_can_append(const char *path, Error *error);

/* Appends one record as one whole line, creating the file if need be. A failed write is an error. */
bool records_append(const char *path, const json_t *record, Error *error);

/* Whether text that lacks its newline is the start of a record and no more, as a killed writer leaves it. */
bool is_cut_off(const char *text, size_t length);

/* Is lent each record in turn; json_incref() keeps it. */
typedef void (*RecordVisitor)(json_t *record, void *context);

/* Visits what `paths` hold, each a record file, an NPB log or a folder of them. A record that stands there
 * twice is visited once. A record file may be empty. */
bool records_visit(char *const *paths, int count, RecordVisitor visit, void *context, Error *error);

/* Appends to the array `records` what one such path holds. It starts no threads, so a fork may follow. */
bool records_read(const char *path, json_t *records, Error *error);
