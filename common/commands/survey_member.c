/* What runs on one device of a survey. */
#include <math.h>
#include <signal.h>
#include <sys/prctl.h>

#include "commands/survey.h"
#include "harness/progress.h"
#include "records/record.h"
#include "records/store.h"

/* In a burn-in each job is sampled for about this long, so that the device is busy rather than being checked.
 */
#define BURN_SECONDS 1.0
enum { MOST_BURN_SAMPLES = 1000 };

typedef struct {
    const Benchmark *benchmark;
    double seconds; /* in the round before, or 0 */
    int64_t rounds;
    bool ended;
} Entry;

json_t *survey_unmeasured(const Request *request, const Device *device, const Benchmark *benchmark,
                          const Error *cause) {
    Job job;
    job_outline(&job, benchmark, &request->spec, &(Error){0});
    json_t *record = record_new("survey", request->label, device);
    record_job(record, &job, &(Variant){.name = request->variant});
    record_unmeasured(record, "skipped", cause->text);
    json_object_set_new(record, "ranks", json_integer(1));
    if (device->backend == BACKEND_CPU && device->threads == 0)
        json_object_del(record, "threads");
    json_object_set_new(record, "exit_code", json_integer(cause->code));
    return record;
}

static Sampling sampling_for(const Survey *survey, const Entry *entry) {
    Sampling sampling = survey->request.sampling;
    double burn = fmin(BURN_SECONDS, survey->duration / 10 / survey->request.benchmark_count);
    if (!sampling.samples && entry->seconds > 0)
        sampling.samples = (int)fmin(ceil(burn / entry->seconds), MOST_BURN_SAMPLES);
    return sampling;
}

/* NULL after an error. */
static json_t *measured_record(const Survey *survey, const Device *device, Entry *entry, Error *error) {
    const Request *request = &survey->request;
    const Variant *variant = variant_named(entry->benchmark, device->backend, request->variant, error);
    Settings settings;
    if (!variant || !request_settings(survey->arguments, entry->benchmark, variant, &settings, error))
        return NULL;
    Job job;
    Workspace workspace = {.device = device};
    Measurement measurement = {0};
    json_t *record = NULL;
    if (job_open(&job, entry->benchmark, &request->spec, device, error) &&
        measure(&workspace, &job, variant, &settings, sampling_for(survey, entry), &measurement, error)) {
        record = record_new("survey", request->label, device);
        record_job(record, &job, variant);
        record_measurement(record, &measurement);
        entry->seconds = measurement.seconds;
        entry->ended = !measurement.verdict.correct;
    }
    measurement_release(&measurement);
    workspace_release(&workspace);
    job_close(&job);
    return record;
}

/* `fault` is that of opening the device. A job that fails is not tried again. */
static void run_entry(const Survey *survey, const Device *device, Entry *entry, Error fault, Error *error) {
    json_t *record = failed(&fault) ? NULL : measured_record(survey, device, entry, &fault);
    if (!record) {
        record = survey_unmeasured(&survey->request, device, entry->benchmark, &fault);
        entry->ended = true;
    }
    /* Two short rounds can agree to the letter, and readers count such records once. */
    json_object_set_new(record, "round", json_integer(++entry->rounds));
    record_print(record);
    if (survey->request.record_path && fault.code != EXIT_USAGE)
        records_append(survey->request.record_path, record, error);
    json_decref(record);
}

void survey_as_member(Survey *survey, int gpu, Error *error) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    progress_silence();
    Request *request = &survey->request;
    if (gpu != DEVICE_ANY)
        request->device.index = gpu;
    Device device;
    Error fault = {0};
    device_open(&device, request->device, &fault);

    Entry entries[MAX_BENCHMARKS];
    for (int i = 0; i < request->benchmark_count; i++)
        entries[i] = (Entry){.benchmark = request->benchmarks[i]};
    double end = wall_seconds() + survey->duration;
    bool going = false;
    do {
        going = false;
        for (int i = 0; i < request->benchmark_count && !failed(error); i++) {
            if (!entries[i].ended)
                run_entry(survey, &device, &entries[i], fault, error);
            going |= !entries[i].ended;
        }
    } while (going && wall_seconds() < end);
}
