/* Records boiled down for analysis: one observation for each process and configuration, with like next to
 * like. */
#pragma once

#include "records/selection.h"

/* What makes two records alike, from the coarsest respect to the finest. */
typedef enum {
    LEVEL_PROBLEM, /* benchmark and class: all that an NPB log can be matched by */
    LEVEL_JOB,     /* size, steps, input; whole or shortened; run, sweep, survey, limit or log */
    LEVEL_CODE,    /* back end, variant, precision, ranks */
    LEVEL_KNOBS,
    LEVEL_THREADS,
    LEVEL_DEVICE, /* its model; in a survey, the device itself */
    LEVEL_COUNT
} Level;

typedef struct {
    uint64_t keys[LEVEL_COUNT];
    uint64_t process;
    int64_t order;        /* in which it was read */
    double seconds, mops; /* NaN unless verified and measured */
    double clock_mhz;     /* under load, or NaN */
    int samples;
    bool wrong, throttled, shared;
    json_t *setup; /* the record's job, knobs, machine and build; shared by those that agree in them */
    json_t *run, *date, *sections, *reason;
} Observation;

typedef struct {
    Observation *items;
    int count;
} Observations;

typedef struct {
    Observations all; /* sorted by keys, then by date */
    int capacity;
    json_t *pool; /* owns the JSON that observations point to */
    Error *error;
} Evidence;

/* Release it even after a failure. */
bool evidence_read(Evidence *evidence, Selection selection, Error *error);
void evidence_release(Evidence *evidence);

/* Removes from the front of `rest`, and returns, those that agree with the first up to and including `level`.
 */
Observations take_alike(Observations *rest, Level level);

/* Those of one date, or of none, stay in the order in which they were read. */
void sort_by_date(Observations observations);

/* The array, grown if need be to hold one more item than `count`. NULL after an error, which leaves it as it
 * was. */
void *with_room(void *items, int count, int *capacity, size_t size, Error *error);

const char *kind_of(const json_t *setup);
bool is_logged(const json_t *setup); /* from an NPB log */
bool is_swept(const json_t *setup);  /* a point of a sweep or of tuning */
bool is_shortened(const json_t *setup);
bool is_plain_run(const json_t *setup); /* of `run`, on generated input */
uint64_t ranks_of(const json_t *setup);

/* The GPU's model for a run on a GPU, and else the CPU's. */
const char *device_of(const json_t *setup);
