/* A survey has a member for each device: a fresh process that runs the jobs there and prints its records. So
 * a device that crashes or hangs costs only its own rows. */
#pragma once

#include "commands/request.h"

/* Set in a member's environment to the index of its GPU, or to DEVICE_ANY. */
#define SURVEY_MEMBER "GRIDMARK_SURVEY_MEMBER"

typedef struct {
    const Arguments *arguments;
    Request request;
    double duration; /* of a burn-in; 0 for one round */
    double timeout;  /* for one job on one device */
} Survey;

/* The whole life of a member. */
void survey_as_member(Survey *survey, int gpu, Error *error);

/* The record of a job that could not run. Its `exit_code` is the cause's. */
json_t *survey_unmeasured(const Request *request, const Device *device, const Benchmark *benchmark,
                          const Error *cause);

/* Collective. Runs the members that fall to this rank, all at once, and writes one line to `rows` for each
 * device and benchmark: see records/survey_rows.h. */
void survey_devices(const Survey *survey, FILE *rows, Error *error);
