/* The one way in which anything is timed: plan, poison, run, sample, verify. */
#pragma once

#include "harness/sections.h"
#include "harness/workspace.h"

enum { MAX_SAMPLES = 10000 };

typedef struct {
    int samples;            /* 0: until the median is steady or the cap is reached */
    double cap_seconds;     /* on sampling; a job that takes more than half of it gets one sample */
    double cut_off_seconds; /* if not 0, a run that takes longer ends the process with SIGALRM */
    bool sections;          /* also time the phases */
} Sampling;

#define DEFAULT_SAMPLING ((Sampling){.cap_seconds = 2})

typedef struct {
    Plan plan;
    Run run; /* its buffers hold the verified output until the workspace is used again */
    Verdict verdict;
    double *samples; /* the slowest rank's seconds */
    int sample_count;
    double seconds; /* their median */
    double input_seconds;
    SectionTimes sections;
    struct json_t *telemetry; /* NULL where there is none */
    char method[160];
} Measurement;

/* False if the job could not run. A wrong answer is no error: it is in the verdict. Collective if the job
 * has several ranks. Release the measurement in either case. */
bool measure(Workspace *workspace, Job *job, const Variant *variant, const Settings *settings,
             Sampling sampling, Measurement *measurement, Error *error);

void measurement_release(Measurement *measurement);

/* Whether one unverified run takes `seconds` at most, to decide how much of a job to measure. */
bool runs_within(double seconds, Workspace *workspace, Job *job, const Variant *variant,
                 const Settings *settings, Sampling sampling, Error *error);
