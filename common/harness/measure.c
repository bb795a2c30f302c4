#include "harness/measure.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <sys/time.h>

#include "harness/job.h"
#include "harness/plan.h"
#include "harness/progress.h"
#include "harness/summary.h"
#include "harness/text.h"
#include "platform/ranks.h"
#include "platform/telemetry.h"

enum { LEAST_SAMPLES = 5, MOST_SAMPLES = 25, WARM_UP_SHARE = 64 };
static const double LOADING_SECONDS = 1;
static const double STEADY = 0.005; /* the median's relative standard error */

typedef struct {
    Workspace *workspace;
    Plan *plan;
    Run *run;
    Sampling sampling;
    void *graph;
    double started;
} Timing;

/* Kept for the life of the process, since a mark holds a CUDA event. */
static Mark start, stop;
static Sections sections;

static bool prepare(Timing *timing, Job *job, const Variant *variant, const Settings *settings,
                    Error *error) {
    graph_release(timing->graph);
    timing->graph = NULL;
    return plan_make(timing->plan, job, timing->workspace->device, variant, settings, error) &&
           workspace_fit(timing->workspace, job, timing->plan, timing->run, error);
}

/* Every rank then has the same value, and so takes the same decisions. */
static double slowest(const Run *run, double value) {
    if (run->job->ranks > 1 && !failed(run->error))
        ranks_max_reals(&value, 1);
    return value;
}

static void set_alarm(double seconds) {
    struct timeval delay = {(time_t)fmin(seconds, 1e9), (suseconds_t)(fmod(seconds, 1) * 1e6)};
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = delay}, NULL);
}

static double time_once(Timing *timing) {
    Run *run = timing->run;
    const Device *device = run->device;
    bool replay =
        run->plan->graph && device->backend == BACKEND_CUDA && !run->sections && run->job->ranks == 1;
    workspace_reset(timing->workspace, run);
    if (replay && !timing->graph && !failed(run->error)) {
        graph_begin(device, run->error);
        run_variant(run);
        timing->graph = graph_end(device, run->error);
    }
    set_alarm(timing->sampling.cut_off_seconds);
    device_flush_cache(device, run->error);
    if (run->job->ranks > 1 && device_wait(device, run->error))
        slowest(run, 0);
    device_mark(device, &start, run->error);
    if (replay)
        graph_replay(device, timing->graph, run->error);
    else if (!failed(run->error))
        run_variant(run);
    device_mark(device, &stop, run->error);
    sections_finish(run);
    double seconds = device_elapsed(device, &start, &stop, run->error);
    device_wait(device, run->error);
    set_alarm(0);
    return slowest(run, seconds);
}

/* The first whole run. An output that overflows is given more room, and the job runs again. */
static double time_first(Timing *timing) {
    Run *run = timing->run;
    for (;;) {
        double seconds = time_once(timing);
        int64_t (*capacity_needed)(Run *) = run->job->benchmark->capacity_needed;
        int64_t needed = capacity_needed && !failed(run->error) ? capacity_needed(run) : 0;
        if (slowest(run, needed > run->job->capacity) == 0)
            return seconds;
        Settings settings = run->plan->asked;
        run->job->capacity = max64(needed, run->job->capacity);
        if (!prepare(timing, run->job, run->plan->variant, &settings, run->error))
            return 0;
    }
}

/* A few steps load the code and touch the memory. Returns a guess at the whole job's seconds, or 0. */
static double warm_up(Timing *timing) {
    Run *run = timing->run;
    if (!run->job->benchmark->has_steps || run->job->steps < 2)
        return 0;
    Job brief = job_shortened(run->job, WARM_UP_SHARE);
    Plan plan;
    Run brief_run;
    Timing briefly = {timing->workspace, &plan, &brief_run, timing->sampling};
    /* A knob that needs the whole job's steps rules out only the warm-up. */
    if (!plan_make(&plan, &brief, run->device, run->plan->variant, &run->plan->asked, &(Error){0}))
        return 0;
    double seconds =
        prepare(&briefly, &brief, plan.variant, &run->plan->asked, run->error) ? time_once(&briefly) : 0;
    graph_release(briefly.graph);
    workspace_fit(timing->workspace, run->job, timing->plan, run, run->error);
    return seconds * (double)run->job->steps / (double)brief.steps;
}

static void show(const Timing *timing, const char *stage, double seconds_left) {
    const Job *job = timing->run->job;
    char what[48];
    snprintf(what, sizeof what, "%s class %c, %s", job->benchmark->title, job->class_name, stage);
    progress_show(what, timing->started, seconds_left > 0 ? wall_seconds() + seconds_left : 0);
}

static bool enough(const Measurement *measurement, Sampling sampling, double seconds_after_next) {
    int count = measurement->sample_count;
    if (sampling.samples)
        return count >= sampling.samples;
    return count >= MOST_SAMPLES || (count > 0 && seconds_after_next > sampling.cap_seconds) ||
           (count >= LEAST_SAMPLES &&
            1.2533 * spread_of(measurement->samples, count) / sqrt(count) <= STEADY);
}

static void take_samples(Timing *timing, Measurement *measurement) {
    Sampling sampling = timing->sampling;
    Run *run = timing->run;
    show(timing, "warming up", 0);
    show(timing, "running", warm_up(timing));
    Telemetry telemetry = telemetry_begin(run->device);
    double seconds = time_first(timing), began = wall_seconds();
    /* The first run is one more warm-up, unless the job is so long that being first cannot matter. */
    if (seconds > fmax(sampling.cap_seconds / 2, 0.25)) {
        measurement->samples[measurement->sample_count++] = seconds;
        began -= seconds;
    }
    int unsampled = 1 - measurement->sample_count;
    while (!failed(run->error) &&
           !enough(measurement, sampling, slowest(run, wall_seconds() - began + seconds))) {
        int left = sampling.samples - measurement->sample_count;
        show(timing, "sampling", left > 0 ? left * seconds : began + sampling.cap_seconds - wall_seconds());
        seconds = measurement->samples[measurement->sample_count++] = time_once(timing);
    }
    measurement->seconds = median_of(measurement->samples, measurement->sample_count);
    measurement->telemetry =
        telemetry_end(&telemetry, measurement->sample_count + unsampled, measurement->seconds);
}

static void verify(Timing *timing, Measurement *measurement) {
    Run *run = timing->run;
    if (failed(run->error))
        return;
    show(timing, "verifying", 0);
    if (run->plan->variant->method)
        snprintf(measurement->method, sizeof measurement->method, "%s", run->plan->variant->method(run));
    run->job->benchmark->verify(run, &measurement->verdict);
    device_wait(run->device, run->error);
}

/* In a run of their own, because the marks would slow the samples. */
static void time_sections(Timing *timing, Measurement *measurement) {
    show(timing, "timing phases", measurement->seconds);
    sections.times = (SectionTimes){0};
    timing->run->sections = &sections;
    time_once(timing);
    timing->run->sections = NULL;
    measurement->sections = sections.times;
}

bool measure(Workspace *workspace, Job *job, const Variant *variant, const Settings *settings,
             Sampling sampling, Measurement *measurement, Error *error) {
    *measurement = (Measurement){0};
    Timing timing = {workspace, &measurement->plan, &measurement->run, sampling, NULL, wall_seconds()};
    measurement->samples = host_allocate(max64(sampling.samples, MOST_SAMPLES) * 8, "sampling", error);
    if (prepare(&timing, job, variant, settings, error)) {
        take_samples(&timing, measurement);
        verify(&timing, measurement);
        if (sampling.sections && measurement->verdict.correct)
            time_sections(&timing, measurement);
        /* A variant that went wrong may have written anywhere. */
        workspace->holds_input &= measurement->verdict.correct;
    }
    measurement->input_seconds = workspace->input_seconds;
    graph_release(timing.graph);
    progress_clear();
    return !failed(error);
}

void measurement_release(Measurement *measurement) {
    free(measurement->samples);
    json_decref(measurement->verdict.result);
    json_decref(measurement->telemetry);
}

bool runs_within(double seconds, Workspace *workspace, Job *job, const Variant *variant,
                 const Settings *settings, Sampling sampling, Error *error) {
    Plan plan;
    Run run;
    Timing timing = {workspace, &plan, &run, sampling};
    if (!prepare(&timing, job, variant, settings, error))
        return false;
    /* A first run may be slow only because it loads code. */
    double first = time_first(&timing);
    bool within = first <= seconds ||
                  (first < seconds + LOADING_SECONDS && !failed(error) && time_once(&timing) <= seconds);
    graph_release(timing.graph);
    return within;
}
