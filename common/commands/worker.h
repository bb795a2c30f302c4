/* A process that measures points for a sweep or a tuner. It keeps the device, the input and the buffers from
 * one point to the next, and is started again only after a fault or a time-out.
 *
 * It is forked, so the parent must not have used CUDA or OpenMP. */
#pragma once

#include <sys/types.h>

#include "commands/request.h"

/* A job is measured whole, or shortened once or twice by a factor of 16. */
enum { LEVEL_WHOLE, LEVEL_SHORTEST = 2, LEVEL_FACTOR = 16 };

typedef struct {
    const Benchmark *benchmark;
    Short class_name, size; /* empty where not given */
    Precision precision;
    const Variant *variant;
    int threads;
    Settings settings;

    Sampling sampling;
    double most_seconds; /* the job is shortened to take no longer; 0 to take it whole however long */
    int least_level;
} Point;

JobSpec point_spec(const Point *point, const Request *request);

typedef struct {
    const Request *request;
    const char *kind; /* of its records */
    Device device;    /* its facts only */
    pid_t process;
    FILE *orders, *replies;
} Worker;

/* Also makes Ctrl-C and SIGTERM end the worker and set interrupted(). */
bool worker_start(Worker *worker, const Request *request, const char *kind, Error *error);

/* If the command was interrupted, this ends it by that signal. */
void worker_finish(Worker *worker);

bool interrupted(void);

/* The point's record before anything is measured. NULL after an error or an interruption. */
json_t *worker_describe(Worker *worker, const Point *point, Error *error);

/* Its record as verified, failed or skipped. NULL after an error or an interruption. */
json_t *worker_measure(Worker *worker, const Point *point, Error *error);

int record_level(const json_t *record);
