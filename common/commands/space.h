/* The space that a sweep or a tuner walks, from options that take comma-separated lists. */
#pragma once

#include "commands/worker.h"

extern const Option space_options[];

/* A variant on one job, with the values to try for its knobs. */
typedef struct {
    Point point;                   /* with the knobs that were given one value */
    const char *values[MAX_KNOBS]; /* NULL for a knob that is not walked */
    int group[MAX_KNOBS];          /* the knobs of a group are walked as a product; groups one by one */
} Space;

typedef struct {
    Request request;
    Worker worker;
    Space *spaces;
    int count;
} Spaces;

/* Parses the options, starts the worker, and lists a space for each benchmark, class, size, precision,
 * variant and thread count. Close them in either case. */
bool spaces_open(Spaces *spaces, const Arguments *arguments, Error *error);
void spaces_close(Spaces *spaces);

/* Sets a knob of `point` to the space's value number `index`. */
void space_choose(const Space *space, int knob, int index, Point *point);
