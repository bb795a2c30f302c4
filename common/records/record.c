#include "records/record.h"

#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "harness/job.h"
#include "harness/limits.h"
#include "harness/summary.h"
#include "harness/text.h"
#include "platform/topology.h"
#include "records/fields.h"
#include "records/store.h"

/* Written by scripts/build-facts.sh: names and values, ending with NULL. */
extern const char *const build_facts[][2];

static void put(json_t *object, const char *key, json_t *value) {
    json_object_set_new(object, key, value);
}

/* A message may quote bytes that are not UTF-8, which JSON cannot hold. */
static void put_text(json_t *object, const char *key, const char *text) {
    if (!*text || json_object_set_new(object, key, json_string(text)) == 0)
        return;
    char ascii[1024];
    snprintf(ascii, sizeof ascii, "%s", text);
    for (char *letter = ascii; *letter; letter++)
        *letter = (char)(*letter & 0x80 ? '?' : *letter);
    put(object, key, json_string(ascii));
}

/* A forked worker is another process, and so has another id. */
static const char *process_id(void) {
    static Short id;
    static pid_t owner;
    if (owner != getpid())
        id = hex_text(fresh_seed());
    owner = getpid();
    return id.text;
}

static int host_threads(const Device *device) {
    return device->backend == BACKEND_CUDA ? 1 : device->threads;
}

static json_t *machine_json(const Device *device) {
    const Topology *topology = topology_get(&(Error){0});
    struct utsname system;
    char binding[8 * MAX_THREADS];
    uname(&system);
    topology_binding(host_threads(device), binding, sizeof binding);
    json_t *machine = json_pack("{s:s, s:s, s:i, s:s, s:s}", "host", system.nodename, "cpu", topology->cpu,
                                "cores", topology->given_cores, "kernel", system.release, "binding", binding);
    if (device->backend == BACKEND_CUDA)
        json_object_update_new(machine,
                               json_pack("{s:s, s:s, s:s, s:i, s:i}", "gpu", device->name, "gpu_uuid",
                                         device->uuid, "driver", device->driver, "clock_mhz",
                                         device->clock_mhz, "memory_clock_mhz", device->memory_clock_mhz));
    return machine;
}

static json_t *build_json(void) {
    json_t *build = json_object();
    for (int i = 0; build_facts[i][0]; i++)
        put_text(build, build_facts[i][0], build_facts[i][1]);
    return build;
}

json_t *record_new(const char *kind, const char *label, const Device *device) {
    char date[32];
    time_t now = time(NULL);
    strftime(date, sizeof date, "%FT%TZ", gmtime_r(&now, &(struct tm){0}));
    return json_pack("{s:i, s:s, s:s, s:s, s:s*, s:s, s:i, s:o, s:o}", "schema", RECORD_SCHEMA, "kind", kind,
                     "run", process_id(), "date", date, "label", label, "backend",
                     backend_names[device->backend], "threads", host_threads(device), "machine",
                     machine_json(device), "build", build_json());
}

void record_job(json_t *record, const Job *job, const Variant *variant) {
    json_t *size = json_array();
    for (int axis = 0; axis < job->benchmark->axes; axis++)
        json_array_append_new(size, json_integer(job->size[axis]));
    json_object_update_new(record,
                           json_pack("{s:s, s:s#, s:o, s:I, s:s, s:i}", "benchmark", job->benchmark->name,
                                     "class", &job->class_name, 1, "size", size, "steps",
                                     (json_int_t)job->steps, "variant", variant->name, "ranks", job->ranks));
    if (job->benchmark->has_dt)
        put(record, "dt", json_real(job->dt));
    put_text(record, "precision", precision_names[job->precision]);
    put_text(record, "input", job->input ? hex_text(job->digest).text : "");
}

json_t *knobs_json(const Knob *knobs, const Settings *settings) {
    json_t *object = json_object();
    for (int i = 0; i < knob_count(knobs); i++) {
        if (!settings->given[i])
            continue;
        char text[KNOB_TEXT];
        knob_format(&knobs[i], settings->values[i], text);
        put(object, knobs[i].name,
            knobs[i].kind == KNOB_NUMBER ? json_integer(settings->values[i].x) : json_string(text));
    }
    return object;
}

bool knobs_from_json(const Knob *knobs, const json_t *object, Settings *settings, Error *error) {
    const char *name;
    json_t *value;
    json_object_foreach((json_t *)object, name, value) {
        int index = knob_find(knobs, name);
        char text[KNOB_TEXT] = "";
        append_value(text, sizeof text, value);
        if ((index < 0 || !settings->given[index]) && !knob_set(knobs, settings, name, text, error))
            return false;
    }
    return true;
}

static json_t *shape_json(Shape shape) {
    return json_pack("[I, I, I]", (json_int_t)shape.x, (json_int_t)shape.y, (json_int_t)shape.z);
}

static json_t *launches_json(const Plan *plan) {
    json_t *launches = json_array();
    for (const Launch *launch = plan->launches; launch < plan->launches + plan->launch_count; launch++) {
        json_t *entry = json_pack("{s:s, s:o, s:o}", "name", launch->name, "grid", shape_json(launch->grid),
                                  "block", shape_json(launch->block));
        if (plan->device->backend == BACKEND_CUDA) {
            double resident = (double)(launch->blocks_per_unit * round_up(volume(launch->block), WARP));
            put(entry, "registers", json_integer(launch->registers));
            put(entry, "shared_bytes", json_integer(launch->shared_bytes + launch->static_shared_bytes));
            put(entry, "occupancy", json_real(resident / plan->device->threads_per_unit));
        }
        json_array_append_new(launches, entry);
    }
    return launches;
}

static json_t *demand_json(Demand demand) {
    const char *pipe = demand.pipe == PIPE_NONE ? "none" : limit_names[limit_of_pipe(demand.pipe)];
    return json_pack("{s:f, s:f, s:f, s:s}", "bytes_read", demand.bytes_read, "bytes_written",
                     demand.bytes_written, "work", demand.work, "pipe", pipe);
}

void record_samples(json_t *record, const double *samples, int count) {
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(list, json_real(samples[i]));
    put(record, "seconds", json_real(median_of(samples, count)));
    put(record, "samples", list);
    if (count > 1)
        put(record, "spread", json_real(spread_of(samples, count)));
}

static void put_times(json_t *record, const Measurement *measurement) {
    const Job *job = measurement->plan.job;
    json_t *sections = json_object();
    record_samples(record, measurement->samples, measurement->sample_count);
    double rate = job->benchmark->operations(job) / measurement->seconds;
    if (rate > 0) {
        put(record, "mops", json_real(rate / 1e6));
        put(record, "rate",
            json_pack("{s:f, s:s}", "value", rate / job->benchmark->rate_scale, "unit",
                      job->benchmark->rate_unit));
    }
    put(record, "input_seconds", json_real(measurement->input_seconds));
    put(record, "demand", demand_json(measurement->plan.demand));
    for (int i = 0; i < measurement->sections.count; i++)
        put(sections, measurement->sections.names[i], json_real(measurement->sections.seconds[i]));
    if (measurement->sections.count > 0)
        json_object_set(record, "sections", sections);
    json_decref(sections);
}

void record_measurement(json_t *record, const Measurement *measurement) {
    const Plan *plan = &measurement->plan;
    const Verdict *verdict = &measurement->verdict;
    put(record, "knobs", knobs_json(plan->variant->knobs, &plan->used));
    put(record, "default", json_boolean(!memchr(plan->asked.given, true, sizeof plan->asked.given)));
    put(record, "launches", launches_json(plan));
    put_text(record, "method", measurement->method);
    put_text(record, "verification", verdict->correct ? "successful" : "failed");
    put_text(record, "against", verdict->against);
    put_text(record, "reason", verdict->correct ? "" : verdict->why);
    json_object_set(record, "telemetry", measurement->telemetry);
    if (verdict->result)
        json_object_set(record, "result", verdict->result);
    if (verdict->correct)
        put_times(record, measurement);
}

void record_unmeasured(json_t *record, const char *verification, const char *reason) {
    put_text(record, "verification", verification);
    put_text(record, "reason", reason);
}

void record_print(const json_t *record) {
    json_dumpf(record, stdout, RECORD_FORMAT);
    putchar('\n');
    fflush(stdout);
}
