/* The work bench of a worker process: one job at each of its lengths, ready to be measured again and again.
 */
#pragma once

#include "commands/worker.h"

/* Starts with the first three fields set. */
typedef struct {
    const Request *request;
    const char *kind;
    Device *device;

    Point last;
    Job jobs[LEVEL_SHORTEST + 1];
    Workspace workspaces[LEVEL_SHORTEST + 1];
} Bench;

/* Makes the point's job and threads the current ones, and starts its record. NULL after an error. */
json_t *bench_describe(Bench *bench, const Point *point, Error *error);

/* Completes the record, whatever happens to the point. False if the device did not survive it. */
bool bench_measure(Bench *bench, const Point *point, json_t *record);
