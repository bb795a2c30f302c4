#include "commands/bench.h"

#include <stdlib.h>
#include <string.h>

#include "harness/plan.h"
#include "records/record.h"

static bool same_job(const Point *a, const Point *b) {
    return a->benchmark == b->benchmark && a->precision == b->precision &&
           strcmp(a->class_name.text, b->class_name.text) == 0 && strcmp(a->size.text, b->size.text) == 0;
}

static bool change_job(Bench *bench, const Point *point, Error *error) {
    for (int level = LEVEL_SHORTEST; level >= LEVEL_WHOLE; level--) {
        bench->workspaces[level].device = bench->device;
        workspace_release(&bench->workspaces[level]);
        if (level > LEVEL_WHOLE)
            free(bench->jobs[level].expected);
    }
    job_close(&bench->jobs[LEVEL_WHOLE]);
    JobSpec spec = point_spec(point, bench->request);
    if (!job_open(&bench->jobs[LEVEL_WHOLE], point->benchmark, &spec, bench->device, error))
        return false;
    for (int level = LEVEL_WHOLE + 1; level <= LEVEL_SHORTEST; level++)
        bench->jobs[level] = job_shortened(&bench->jobs[level - 1], LEVEL_FACTOR);
    return true;
}

json_t *bench_describe(Bench *bench, const Point *point, Error *error) {
    if (point->threads != bench->last.threads) {
        device_set_threads(bench->device, point->threads);
        /* Memory belongs near the thread that first touched it. */
        for (int level = LEVEL_WHOLE; level <= LEVEL_SHORTEST && bench->last.benchmark; level++)
            workspace_release(&bench->workspaces[level]);
    }
    if (!same_job(point, &bench->last) && !change_job(bench, point, error))
        return NULL;
    bench->last = *point;
    json_t *record = record_new(bench->kind, bench->request->label, bench->device);
    record_job(record, &bench->jobs[LEVEL_WHOLE], point->variant);
    json_object_set_new(record, "swept", knobs_json(point->variant->knobs, &point->settings));
    json_object_set_new(record, "knobs", knobs_json(point->variant->knobs, &point->settings));
    return record;
}

/* Fewer steps use the same input. */
static Workspace *workspace_at(Bench *bench, int level) {
    return &bench->workspaces[bench->jobs[level].benchmark->has_steps ? LEVEL_WHOLE : level];
}

static double work_of(const Job *job) {
    return (double)job->size[0] * (double)job->steps;
}

/* Climbs from the shortest job for as long as the next promises to be quick enough. Guessing only one
 * level ahead keeps a fixed overhead from passing for slowness. */
static int choose_level(Bench *bench, const Point *point, Error *error) {
    int level = point->most_seconds > 0 ? LEVEL_SHORTEST : LEVEL_WHOLE;
    for (; level > point->least_level; level--) {
        Job *job = &bench->jobs[level], *longer = job - 1;
        if (job_same_work(job, longer))
            continue;
        Error cause = {0};
        bool quick =
            runs_within(point->most_seconds * work_of(job) / work_of(longer), workspace_at(bench, level), job,
                        point->variant, &point->settings, point->sampling, &cause);
        /* A shape may suit the whole job and not a part of it. */
        if (failed(&cause) && !device_wait(bench->device, &(Error){0}))
            *error = cause;
        if (failed(error) || (!failed(&cause) && !quick))
            break;
    }
    return level;
}

static void mark_shortened(json_t *record, const Job *job, const Variant *variant, int level) {
    json_object_set_new(record, "shortened", json_true());
    json_object_set_new(record, "whole",
                        json_pack("{s:O, s:O, s:O, s:i}", "class", json_object_get(record, "class"), "size",
                                  json_object_get(record, "size"), "steps", json_object_get(record, "steps"),
                                  "level", level));
    record_job(record, job, variant);
}

bool bench_measure(Bench *bench, const Point *point, json_t *record) {
    Error error = {0};
    Measurement measurement = {0};
    /* A point that could not run whole is not measured in part. */
    Job *whole = &bench->jobs[LEVEL_WHOLE];
    int level = plan_make(&measurement.plan, whole, bench->device, point->variant, &point->settings, &error)
                    ? choose_level(bench, point, &error)
                    : LEVEL_WHOLE;
    Job *job = &bench->jobs[level];
    bool measured = !failed(&error) && measure(workspace_at(bench, level), job, point->variant,
                                               &point->settings, point->sampling, &measurement, &error);
    bool alive = measured || device_wait(bench->device, &(Error){0});
    if (measured && !job_same_work(job, whole))
        mark_shortened(record, job, point->variant, level);
    if (measured)
        record_measurement(record, &measurement);
    else
        record_unmeasured(record, alive ? "skipped" : "failed", error.text);
    measurement_release(&measurement);
    return alive;
}
