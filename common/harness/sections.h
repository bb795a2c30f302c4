/* Section timers: seconds by phase, from marks in the device's queue. */
#pragma once

#include "harness/seam.h"
#include "platform/control.h"

enum { MAX_SECTIONS = 24 };

typedef struct {
    int count;
    const char *names[MAX_SECTIONS];
    double seconds[MAX_SECTIONS];
} SectionTimes;

typedef struct Sections {
    SectionTimes times;
    int pending; /* marks not yet added to the times */
    Mark marks[512];
    int phase_after[512]; /* the index of the phase that each mark starts */
} Sections;

/* Runs the plan's variant. */
void run_variant(Run *run);

/* Ends the last phase of a run, and completes the times if the run has timers. */
void sections_finish(Run *run);
