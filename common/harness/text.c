#include "harness/text.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

double read_real(const char *text, const char **end) {
    char *stop, copy[128];
    double value = strtod(text, &stop);
    size_t mantissa = (size_t)(stop - text);
    if (mantissa > 0 && mantissa < sizeof copy - 8 && (*stop == 'd' || *stop == 'D')) {
        size_t length = strnlen(text, sizeof copy - 1);
        memcpy(copy, text, length);
        copy[length] = '\0';
        copy[mantissa] = 'e';
        value = strtod(copy, &stop);
        *end = text + (stop - copy);
    } else {
        *end = stop;
    }
    return value;
}

/* Digits only; false past INT64_MAX. */
static bool read_whole(const char *text, const char **end, int64_t *value) {
    char *stop;
    errno = 0;
    *value = strtoll(text, &stop, 10);
    *end = stop;
    return isdigit((unsigned char)*text) && errno == 0;
}

bool parse_whole(const char *what, const char *text, int64_t least, int64_t most, int64_t *value,
                 Error *error) {
    const char *end;
    return (read_whole(text, &end, value) && !*end && *value >= least && *value <= most) ||
           fail(error, EXIT_USAGE, "%s must be a whole number from %ld to %ld, not '%s'", what, least, most,
                text);
}

bool parse_positive(const char *what, const char *text, double *value, Error *error) {
    const char *end;
    *value = read_real(text, &end);
    return (!*end && *value > 0 && isfinite(*value)) ||
           fail(error, EXIT_USAGE, "%s must be a positive number, not '%s'", what, text);
}

int parse_extents(const char *what, const char *text, int64_t most, int64_t extents[3], Error *error) {
    const char *next = text;
    for (int axis = 0; axis < 3; axis++, next++) {
        if (!read_whole(next, &next, &extents[axis]) || extents[axis] < 1 || extents[axis] > most)
            break;
        if (!*next)
            return axis + 1;
        if (tolower((unsigned char)*next) != 'x')
            break;
    }
    error_set(error, EXIT_USAGE, "%s must be up to three whole numbers from 1 to %ld, as in 16x8, not '%s'",
              what, most, text);
    return 0;
}

bool parse_shape(const char *what, const char *text, Shape *shape, Error *error) {
    int64_t extents[3] = {1, 1, 1};
    if (!parse_extents(what, text, INT32_MAX, extents, error))
        return false;
    *shape = shape_of(extents[0], extents[1], extents[2]);
    return (double)shape->x * (double)shape->y * (double)shape->z <= 0x1p40 ||
           fail(error, EXIT_USAGE, "%s %s is too large: 2^40 in all at most", what, text);
}

int list_length(const char *list) {
    int length = 1;
    for (; *list; list++)
        length += *list == ',';
    return length;
}

void list_item(const char *list, int index, char *item, size_t size) {
    for (; index > 0 && *list; list++)
        index -= *list == ',';
    snprintf(item, size, "%.*s", (int)strcspn(list, ","), list);
}

int list_find(const char *list, const char *item) {
    for (int index = 0;; index++) {
        size_t length = strcspn(list, ",");
        if (length == strlen(item) && strncasecmp(list, item, length) == 0)
            return index;
        if (!list[length])
            return -1;
        list += length + 1;
    }
}

void append(char *text, size_t size, const char *format, ...) {
    size_t used = strlen(text);
    va_list values;
    va_start(values, format);
    vsnprintf(text + used, size - used, format, values);
    va_end(values);
}

Short figure_text(double value) {
    Short result;
    int digits = value > 0 && isfinite(value) ? (int)floor(log10(value * 1.00005)) + 1 : 1;
    snprintf(result.text, sizeof result.text, "%.*f", (int)max64(4 - digits, 0), value);
    return result;
}

Short seconds_text(double seconds) {
    Short result = figure_text(seconds < 1e-3 ? seconds * 1e6 : seconds < 1 ? seconds * 1e3 : seconds);
    append(result.text, sizeof result.text, " %s", seconds < 1e-3 ? "us" : seconds < 1 ? "ms" : "s");
    return result;
}

Short extents_text(const int64_t *extents, int count) {
    Short result = {""};
    for (int axis = 0; axis < count; axis++)
        append(result.text, sizeof result.text, "%s%ld", axis ? "x" : "", extents[axis]);
    return result;
}

Short shape_text(Shape shape) {
    return extents_text((int64_t[]){shape.x, shape.y, shape.z}, shape.z > 1 ? 3 : shape.y > 1 ? 2 : 1);
}

Short hex_text(uint64_t value) {
    Short result;
    snprintf(result.text, sizeof result.text, "%016lx", value);
    return result;
}
