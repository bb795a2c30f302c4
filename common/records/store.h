/* Record files: JSON Lines that many processes may append to. */
#pragma once

#include <jansson.h>

#include "platform/error.h"

enum { RECORD_SCHEMA = 1 };

/* Appends one record as one whole line, creating the file if need be. A failed write is an error. */
bool records_append(const char *path, const json_t *record, Error *error);

/* Appends to the array `records` what `path` holds: a record file, a folder of them, or an NPB log. */
bool records_read(const char *path, json_t *records, Error *error);
