#include "harness/lines.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

bool lines_open(Lines *lines, const char *path, Error *error) {
    bool standard = strcmp(path, "-") == 0;
    *lines = (Lines){.path = standard ? "standard input" : path, .error = error};
    lines->file = standard ? stdin : fopen(path, "re");
    return lines->file || fail(error, EXIT_USAGE, "cannot read %s: %s", path, strerror(errno));
}

static bool read_to_newline(Lines *lines) {
    int64_t length = getline(&lines->buffer, &lines->capacity, lines->file);
    if (length < 0)
        return !feof(lines->file) &&
               fail(lines->error, EXIT_USAGE, "cannot read %s: %s", lines->path, strerror(errno));
    lines->rest =
        lines->buffer + (lines->number == 0 && strncmp(lines->buffer, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0);
    lines->end = lines->buffer + length;
    while (lines->end > lines->rest && (lines->end[-1] == '\n' || lines->end[-1] == '\r'))
        lines->end--;
    return true;
}

bool lines_next(Lines *lines) {
    if (failed(lines->error) || (!lines->rest && !read_to_newline(lines)))
        return false;
    lines->number++;
    lines->line = lines->rest;
    lines->length = (int64_t)strcspn(lines->line, "\r\n");
    char *stop = lines->line + lines->length;
    if (stop < lines->end && !*stop)
        return lines_refuse(lines, "a NUL byte: this is not plain UTF-8 text");
    lines->complete = *stop != '\0';
    lines->rest = stop < lines->end ? stop + 1 : NULL;
    *stop = '\0';
    return true;
}

void lines_close(Lines *lines) {
    if (lines->file && lines->file != stdin)
        fclose(lines->file);
    free(lines->buffer);
    lines->file = NULL;
    lines->buffer = NULL;
}

bool lines_refuse(const Lines *lines, const char *format, ...) {
    char cause[512];
    va_list values;
    va_start(values, format);
    vsnprintf(cause, sizeof cause, format, values);
    va_end(values);
    return fail(lines->error, EXIT_USAGE, "%s:%ld: %s", lines->path, lines->number, cause);
}
