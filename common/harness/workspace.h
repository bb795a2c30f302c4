/* Device memory that outlasts one measurement, so that a sweep allocates and generates once. */
#pragma once

#include "harness/seam.h"

/* Starts as {.device = device}. */
typedef struct {
    const Device *device;
    void *memory[MAX_BUFFERS + 1]; /* the buffers, then the scratch */
    int64_t capacity[MAX_BUFFERS + 1];

    /* What the inputs were generated for; `holds_input` is false when they must be generated again. */
    bool holds_input;
    Job job;
    Layout layout;
    Buffer buffers[MAX_BUFFERS];
    double input_seconds; /* that it took, copies to the device included */
} Workspace;

/* Makes room for a plan, or refuses with the bytes needed and free, and gives the run. */
bool workspace_fit(Workspace *workspace, Job *job, const Plan *plan, Run *run, Error *error);

/* Queues what comes before a run: input where it is missing or used up, and poison in everything else. */
void workspace_reset(Workspace *workspace, Run *run);

void workspace_release(Workspace *workspace);
