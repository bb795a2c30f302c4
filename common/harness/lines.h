/* A text file, line by line, without its line ends (LF, CRLF or CR) and without a UTF-8 byte-order mark. */
#pragma once

#include <stdio.h>

#include "platform/error.h"

typedef struct {
    const char *path;
    FILE *file;
    char *line;
    int64_t length, number;
    bool complete;             /* the line had its end */
    char *buffer, *rest, *end; /* what was read up to a newline, and the part of it after `line` */
    size_t capacity;
    Error *error;
} Lines;

/* "-" is standard input. */
bool lines_open(Lines *lines, const char *path, Error *error);

/* False at the end of the file, and after an error: a failed read, or a NUL byte, which no text has. */
bool lines_next(Lines *lines);
void lines_close(Lines *lines);

/* Sets a usage error of the form "path:line: ..." and returns false. */
bool lines_refuse(const Lines *lines, const char *format, ...) PRINTF_LIKE(2, 3);
