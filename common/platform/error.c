#include "platform/error.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

/* A message may quote the user's text, and must stay one line. */
static void format_line(char *line, size_t size, const char *format, va_list values) {
    vsnprintf(line, size, format, values);
    for (; *line; line++)
        if (iscntrl((unsigned char)*line))
            *line = '?';
}

void error_set(Error *error, ExitCode code, const char *format, ...) {
    if (failed(error))
        return;
    va_list values;
    va_start(values, format);
    format_line(error->text, sizeof error->text, format, values);
    va_end(values);
    error->code = code;
}

void notice(const char *format, ...) {
    Error message;
    va_list values;
    va_start(values, format);
    format_line(message.text, sizeof message.text, format, values);
    va_end(values);
    fflush(stdout);
    fprintf(stderr, "gridmark: %s\n", message.text);
}

Short bytes_text(int64_t bytes) {
    static const char *const units[] = {"bytes", "kB", "MB", "GB", "TB", "PB", "EB"};
    double amount = (double)bytes;
    int unit = 0;
    for (; amount >= 999.5; unit++)
        amount /= 1000;
    Short result;
    snprintf(result.text, sizeof result.text, "%.3g %s", amount, units[unit]);
    return result;
}
