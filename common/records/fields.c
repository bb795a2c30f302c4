#include "records/fields.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/generator.h"
#include "harness/summary.h"
#include "harness/text.h"

json_t *field(const json_t *record, const char *path) {
    const char *dot = strchr(path, '.');
    if (!dot)
        return json_object_get(record, path);
    char outer[32] = "";
    memcpy(outer, path, (size_t)min64(dot - path, sizeof outer - 1));
    return json_object_get(json_object_get(record, outer), dot + 1);
}

const char *field_text(const json_t *record, const char *path) {
    const char *text = json_string_value(field(record, path));
    return text ? text : "";
}

double field_number(const json_t *record, const char *path) {
    const json_t *value = field(record, path);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

bool field_is(const json_t *record, const char *path, const char *text) {
    return strcmp(field_text(record, path), text) == 0;
}

double median_in(const json_t *numbers, size_t first, size_t count) {
    double *values = count ? malloc(count * sizeof *values) : NULL;
    if (!values)
        return NAN;
    for (size_t i = 0; i < count; i++)
        values[i] = json_number_value(json_array_get(numbers, first + i));
    double median = median_of(values, (int)count);
    free(values);
    return median;
}

double verified_seconds(const json_t *record) {
    if (!field_is(record, "verification", "successful"))
        return NAN;
    double seconds = field_number(record, "seconds");
    if (isnan(seconds))
        seconds = median_in(field(record, "samples"), 0, json_array_size(field(record, "samples")));
    return seconds > 0 ? seconds : NAN;
}

double verified_mops(const json_t *record) {
    return field_is(record, "verification", "successful") ? field_number(record, "mops") : NAN;
}

bool is_throttled(const json_t *record) {
    return json_array_size(field(record, "telemetry.throttle")) > 0;
}

void append_value(char *text, size_t size, const json_t *value) {
    const char *key, *gap = "";
    json_t *item;
    size_t index;
    if (json_is_string(value))
        append(text, size, "%s", json_string_value(value));
    else if (json_is_number(value))
        append(text, size, "%.15g", json_number_value(value));
    else if (json_is_boolean(value))
        append(text, size, "%s", json_is_true(value) ? "true" : "false");
    json_array_foreach(value, index, item) {
        append(text, size, "%s", index == 0 ? "" : json_is_number(item) ? "x" : ", ");
        append_value(text, size, item);
    }
    json_object_foreach((json_t *)value, key, item) {
        append(text, size, "%s%s=", gap, key);
        append_value(text, size, item);
        gap = " ";
    }
}

uint64_t text_digest(uint64_t digest, const char *text) {
    for (; *text; text++)
        digest = (digest ^ (unsigned char)*text) * UINT64_C(0x100000001B3);
    return draw(digest, 0, 0);
}

/* Whole numbers count exactly; others by their leading 32 bits, which 15 printed digits preserve. */
static uint64_t number_digest(double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return draw(number == floor(number) ? bits : (bits + (1 << 19)) >> 20, 1, 0);
}

uint64_t value_digest(const json_t *value) {
    if (!value || json_is_null(value))
        return 0;
    if (json_is_string(value))
        return text_digest(1, json_string_value(value));
    if (json_is_number(value))
        return number_digest(json_number_value(value));
    uint64_t digest = json_typeof(value) + 1;
    const char *key;
    json_t *item;
    size_t index;
    json_array_foreach(value, index, item)
        digest += draw(value_digest(item), 2, index);
    json_object_foreach((json_t *)value, key, item)
        digest += text_digest(value_digest(item), key);
    return digest;
}

uint64_t digest_of(const json_t *record, const char *const *paths) {
    uint64_t digest = 0;
    for (; *paths; paths++)
        digest = draw(digest, 0, value_digest(field(record, *paths)));
    return digest;
}

json_t *member_of(json_t *object, const char *key, json_t *(*make)(void)) {
    if (!json_object_get(object, key))
        json_object_set_new_nocheck(object, key, make());
    return json_object_get(object, key);
}

json_t *cut_string(const char *text) {
    json_t *string = NULL;
    for (size_t length = strlen(text); !string && length > 0; length--)
        string = json_stringn(text, length);
    return string ? string : json_string("");
}

void set_number(json_t *object, const char *key, double number) {
    if (isfinite(number))
        json_object_set_new(object, key, json_real(number));
}
