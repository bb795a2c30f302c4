/* gridmark run */
#include <string.h>

#include "commands/output.h"
#include "commands/processes.h"
#include "commands/request.h"
#include "harness/limits.h"
#include "harness/progress.h"
#include "platform/ranks.h"
#include "records/record.h"
#include "records/report.h"
#include "records/store.h"
#include "records/tuning.h"

#define ROOM_FOR_LIMITS (INT64_C(8) << 30)

typedef struct {
    const Benchmark *benchmark;
    const Variant *variant;
    Settings settings;
} Entry;

typedef struct {
    const Arguments *arguments;
    Request request;
    Device device;
    Ceilings ceilings;
    Entry entries[MAX_BENCHMARKS];
    int entry_count;
    const char *output;
    const char *tuning_path;
    json_t *tunings, *records;
} Session;

static bool check_output(const Session *session, Error *error) {
    const Benchmark *benchmark = session->request.benchmarks[0];
    if (!session->output)
        return true;
    if (session->request.benchmark_count != 1 || ranks_count() > 1)
        return fail(error, EXIT_USAGE, "--output takes one benchmark on one rank");
    if (!benchmark->save)
        return fail(error, EXIT_USAGE, "%s has no output to write", benchmark->title);
    return (!benchmark->can_save || benchmark->can_save(session->output, error)) &&
           output_check(session->output, session->arguments, error);
}

/* A bad variant or knob is refused before anything runs. With no benchmark named, a variant that only
 * some have chooses those. */
static bool choose_entries(Session *session, Error *error) {
    const Request *request = &session->request;
    Error lacking = {0};
    for (int i = 0; i < request->benchmark_count; i++) {
        Entry entry = {.benchmark = request->benchmarks[i]};
        entry.variant = variant_named(entry.benchmark, session->device.backend, request->variant, &lacking);
        if (entry.variant &&
            request_settings(session->arguments, entry.benchmark, entry.variant, &entry.settings, error))
            session->entries[session->entry_count++] = entry;
    }
    if (failed(&lacking) && (request->named || session->entry_count == 0))
        error_set(error, lacking.code, "%s", lacking.text);
    return !failed(error);
}

static void save_output(const Session *session, Run *run, Error *error) {
    Output output;
    if (!session->output || !output_open(&output, session->output, error))
        return;
    run->job->benchmark->save(run, session->output, output.file);
    output_close(&output, error);
}

/* Measuring a ceiling takes a moment, and says nothing about a job that sits in cache. */
static void add_share_of_limit(Session *session, const Measurement *measurement, json_t *record) {
    const Job *job = measurement->plan.job;
    if (!measurement->verdict.correct || job->ranks > 1 || job->benchmark->operations(job) < 1e9)
        return;
    Bound bound = limits_bound(&session->device, &session->ceilings, measurement->plan.demand);
    if (bound.seconds > 0)
        json_object_set_new(
            record, "limit",
            json_pack("{s:s, s:f}", "name", bound.limit, "share", bound.seconds / measurement->seconds));
}

static void report(Session *session, const Measurement *measurement, json_t *record, Error *error) {
    const Job *job = measurement->plan.job;
    record_measurement(record, measurement);
    if (!measurement->verdict.correct)
        error_set(error, EXIT_WRONG, "%s class %c gave a wrong answer: %s", job->benchmark->title,
                  job->class_name, measurement->verdict.why);
    if (job->rank != 0)
        return;
    if (!session->request.json) {
        add_share_of_limit(session, measurement, record);
        report_print(measurement, record);
    }
    Error writing = {0};
    if (!request_emit(&session->request, record, &writing))
        error_set(error, writing.code, "%s", writing.text);
}

static void measure_and_report(Session *session, Entry *entry, Job *job, json_t *record, Error *error) {
    Workspace workspace = {.device = &session->device};
    Measurement measurement;
    bool measured = measure(&workspace, job, entry->variant, &entry->settings, session->request.sampling,
                            &measurement, error);
    if (measured && measurement.verdict.correct)
        save_output(session, &measurement.run, error);
    /* A bandwidth measured just after freeing gigabytes on a GPU comes out low, so the job's memory stays
     * unless the report needs the room. */
    if (device_free_bytes(&session->device) < ROOM_FOR_LIMITS)
        workspace_release(&workspace);
    if (measured)
        report(session, &measurement, record, error);
    else
        record_unmeasured(record, "skipped", error->text);
    measurement_release(&measurement);
    workspace_release(&workspace);
}

/* Knobs on the command line win over the file's. */
static bool apply_tuning(const Session *session, Entry *entry, json_t *record, Error *error) {
    if (!session->tuning_path)
        return true;
    const json_t *knobs = tuning_find(session->tunings, record);
    Error cause = {0};
    if (knobs)
        json_object_set_new(record, "tuned", json_string(session->tuning_path));
    else if (ranks_index() == 0)
        notice("%s has nothing for %s %s at this size on this device, so the defaults run",
               session->tuning_path, entry->benchmark->title, entry->variant->name);
    return knobs_from_json(entry->variant->knobs, knobs, &entry->settings, &cause) ||
           fail(error, cause.code, "%s: %s", session->tuning_path, cause.text);
}

static void run_entry(Session *session, Entry *entry, Error *error) {
    Job job;
    if (job_open(&job, entry->benchmark, &session->request.spec, &session->device, error)) {
        json_t *record = record_new("run", session->request.label, &session->device);
        record_job(record, &job, entry->variant);
        if (apply_tuning(session, entry, record, error))
            measure_and_report(session, entry, &job, record, error);
        json_array_append_new(session->records, record);
    }
    job_close(&job);
}

/* One benchmark's failure does not stop the others, except across ranks, which would lose step. Each
 * failure gets its line, and a wrong answer decides the exit code. */
static void run_entries(Session *session, Error *error) {
    for (int i = 0; i < session->entry_count; i++) {
        Error latest = {0};
        run_entry(session, &session->entries[i], &latest);
        if (!failed(&latest))
            continue;
        if (failed(error) && ranks_index() == 0)
            notice("%s", error->code == EXIT_WRONG ? latest.text : error->text);
        if (error->code != EXIT_WRONG)
            *error = latest;
        if (ranks_count() > 1 && latest.code != EXIT_WRONG) {
            *error = latest;
            return;
        }
    }
    if (session->entry_count > 1 && !session->request.json && ranks_index() == 0)
        report_summary(session->records);
}

static void run_main(const Arguments *arguments, Error *error) {
    Session session = {
        .arguments = arguments, .output = option_value(arguments, "output"), .records = json_array()};
    session.tuning_path = option_value(arguments, "tuned");
    session.tunings = json_array();
    int64_t processes = 1;
    if (ranks_count() > 1)
        progress_silence();
    if (request_parse(arguments, &session.request, error) && check_output(&session, error) &&
        (!session.tuning_path || records_read(session.tuning_path, session.tunings, error)) &&
        option_whole(arguments, "processes", 1, 100000, &processes, error)) {
        if (processes > 1 && ranks_count() > 1)
            error_set(error, EXIT_USAGE,
                      "--processes does not go with several ranks; start the job again instead");
        else if (processes > 1 && request_can_reread(&session.request, error))
            run_in_processes(arguments, processes, error);
        else if (!failed(error) && device_open(&session.device, session.request.device, error) &&
                 choose_entries(&session, error))
            run_entries(&session, error);
    }
    json_decref(session.records);
    json_decref(session.tunings);
    request_release(&session.request);
}

static const Option run_options[] = {
    {"processes", "N", "run in N fresh processes, one after another"},
    {"tuned", "FILE", "use the knobs that `gridmark tune` found"},
    {"output", "FILE", "write the verified result"},
    {0},
};

const Command run_command = {
    .name = "run",
    .operands = "[BENCH...]",
    .summary = "Run benchmarks, verify them and report their speed; all of them if none is named.",
    .example = "run sp mm --class A --record results.jsonl",
    .options = {job_options, device_options, run_options},
    .main = run_main,
};
