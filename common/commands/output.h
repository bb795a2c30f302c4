/* Files that a command writes whole: the old file stays until the new one is complete. */
#pragma once

#include <limits.h>
#include <stdio.h>

#include "commands/command.h"

typedef struct {
    const char *path;
    char target[PATH_MAX], draft[PATH_MAX + 32]; /* no draft for a device or a pipe */
    FILE *file;
} Output;

/* Refuses, before any work is done, a path that cannot be written or that is also one of the command's
 * inputs or its record file. */
bool output_check(const char *path, const Arguments *arguments, Error *error);

bool output_open(Output *output, const char *path, Error *error);

/* Puts the file in place, or discards it if `error` is set. */
bool output_close(Output *output, Error *error);
