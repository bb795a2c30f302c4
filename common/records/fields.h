/* The fields of a record that was read. Most may be absent. */
#pragma once

#include <jansson.h>

#include "platform/portable.h"

/* `path` is a key, or two joined by a dot: "machine.gpu". */
json_t *field(const json_t *record, const char *path);
const char *field_text(const json_t *record, const char *path); /* "" if it is not text */
double field_number(const json_t *record, const char *path);    /* NaN if it is not a number */
bool field_is(const json_t *record, const char *path, const char *text);

/* Of `count` numbers of an array. */
double median_in(const json_t *numbers, size_t first, size_t count);

/* A verified record's time and Mop/s; NaN for any other, whatever it holds. */
double verified_seconds(const json_t *record);
double verified_mops(const json_t *record);

bool is_throttled(const json_t *record);

/* Appends a value as people write it: 64x64x64, block=16x16 rows=4. Nothing for an absent one. */
void append_value(char *text, size_t size, const json_t *value);

/* Equal for values that differ only in the order of keys or in how their numbers were printed. */
uint64_t value_digest(const json_t *value);
uint64_t text_digest(uint64_t digest, const char *text);

/* Of the fields at some paths. */
#define DIGEST_OF(record, ...) digest_of(record, (const char *const[]){__VA_ARGS__, NULL})
uint64_t digest_of(const json_t *record, const char *const *paths);

/* What stands under `key`, made if need be. */
json_t *member_of(json_t *object, const char *key, json_t *(*make)(void));

/* A string from text that may have been cut off inside its last character. */
json_t *cut_string(const char *text);

/* Sets a key unless the number is NaN or infinite. */
void set_number(json_t *object, const char *key, double number);
