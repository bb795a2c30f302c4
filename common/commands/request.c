#include "commands/request.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/text.h"
#include "platform/topology.h"
#include "records/record.h"
#include "records/store.h"

enum { MOST_PATTERN_BYTES = 1 << 20 };
#define MOST_STEPS INT64_C(1000000000)

const Option device_options[] = {
    {"backend", "cuda|cpu", "default: cuda if there is an NVIDIA GPU"},
    {"device", "N", "which GPU; default 0"},
    {"threads", "N", "host threads; default OMP_NUM_THREADS, or else one a core"},
    {0},
};

const Option job_options[] = {
    {"class", "CLASS", "S (the default), W, A, B, C, D..."},
    {"size", "SIZE", "another size, as in 100x200; one number stands for every axis"},
    {"steps", "N", "time steps or generations"},
    {"dt", "X", "the time step"},
    {"precision", "fp32|fp64", "of a matrix product; default fp32"},
    {"variant", "NAME", "tuned (the default), baseline, vendor...; see `gridmark list`"},
    {"grid", "SHAPE", "blocks in a launch, as in 2x3x1"},
    {"block", "SHAPE", "threads in a block, as in 16x16"},
    {"set", "KNOB=VALUE", "any other knob; may be repeated"},
    {"samples", "N", "a fixed number of samples; default: until the median is steady"},
    {"input", "FILE", "your own data; twice for two matrices; - is standard input"},
    {"pattern", "TEXT", "a pattern to search for; may be repeated"},
    {"pattern-file", "FILE", "a pattern that is all the bytes of a file"},
    {"record", "FILE", "append records to this file"},
    {"label", "TEXT", "a name to put in the records"},
    {"json", NULL, "print records in place of the report"},
    {0},
};

bool request_device(const Arguments *arguments, DeviceChoice *choice, Error *error) {
    int64_t index = DEVICE_ANY, threads = 0;
    int backend = BACKEND_ANY;
    option_choice(arguments, "backend", "cpu,cuda", &backend, error);
    option_whole(arguments, "device", 0, 1023, &index, error);
    option_whole(arguments, "threads", 1, MAX_THREADS, &threads, error);
    *choice = (DeviceChoice){backend, (int)index, (int)threads};
    return !failed(error);
}

static void choose_benchmarks(const Arguments *arguments, Request *request, Error *error) {
    request->named = arguments->operand_count > 0;
    for (int i = 0; request->named ? i < arguments->operand_count : benchmarks[i] != NULL; i++) {
        const Benchmark *benchmark =
            request->named ? benchmark_named(arguments->operands[i], error) : benchmarks[i];
        bool fresh = benchmark != NULL;
        for (int earlier = 0; earlier < request->benchmark_count; earlier++)
            fresh &= request->benchmarks[earlier] != benchmark;
        if (fresh)
            request->benchmarks[request->benchmark_count++] = benchmark;
    }
}

static Bytes read_pattern(const char *path, Error *error) {
    char *bytes = host_allocate(MOST_PATTERN_BYTES + 1, "a pattern", error);
    FILE *file = bytes ? fopen(path, "rbe") : NULL;
    int64_t length = file ? (int64_t)fread(bytes, 1, MOST_PATTERN_BYTES + 1, file) : 0;
    if (!file || ferror(file))
        error_set(error, EXIT_USAGE, "cannot read %s: %s", path, strerror(errno));
    else if (length > MOST_PATTERN_BYTES)
        error_set(error, EXIT_USAGE, "%s: a pattern is %d bytes at most", path, MOST_PATTERN_BYTES);
    else if (length == 0)
        error_set(error, EXIT_USAGE, "%s: the pattern is empty", path);
    if (file)
        fclose(file);
    return (Bytes){bytes, length};
}

static void gather_sources(const Arguments *arguments, Sources *sources, Error *error) {
    int64_t most = arguments->option_count;
    const char **files = host_allocate(most * (int64_t)sizeof *files, "parsing", error);
    Bytes *patterns = host_allocate(most * (int64_t)sizeof *patterns, "parsing", error);
    *sources = (Sources){.files = files, .patterns = patterns};
    for (int i = 0; i < most && files && patterns && !failed(error); i++) {
        GivenOption option = arguments->options[i];
        if (strcmp(option.name, "input") == 0)
            files[sources->file_count++] = option.value;
        else if (strcmp(option.name, "pattern") == 0)
            patterns[sources->pattern_count++] = (Bytes){strdup(option.value), (int64_t)strlen(option.value)};
        else if (strcmp(option.name, "pattern-file") == 0)
            patterns[sources->pattern_count++] = read_pattern(option.value, error);
    }
}

static void check_sources(const Request *request, Error *error) {
    const Sources *sources = &request->spec.sources;
    if (!sources->file_count && !sources->pattern_count)
        return;
    const Benchmark *benchmark = request->benchmarks[0];
    if (request->benchmark_count != 1)
        error_set(error, EXIT_USAGE, "name the one benchmark that your input is for");
    else if (sources->file_count > benchmark->most_files)
        error_set(error, EXIT_USAGE, "%s takes --input %s", benchmark->title,
                  benchmark->most_files == 0   ? "not at all"
                  : benchmark->most_files == 1 ? "once"
                                               : "twice at most");
    else if (sources->pattern_count && !benchmark->has_patterns)
        error_set(error, EXIT_USAGE, "%s takes no pattern", benchmark->title);
}

/* An option goes to the benchmarks that have it, and is an error if none has. */
static void check_applies(const Request *request, Error *error) {
    bool steps = !request->spec.steps, dt = request->spec.dt == 0, precision = !request->spec.precision;
    for (int i = 0; i < request->benchmark_count; i++) {
        steps |= request->benchmarks[i]->has_steps;
        dt |= request->benchmarks[i]->has_dt;
        precision |= request->benchmarks[i]->has_precision;
        job_outline(&(Job){0}, request->benchmarks[i], &request->spec, error);
    }
    if (!steps || !dt || !precision)
        error_set(error, EXIT_USAGE, "%s takes no --%s", request->benchmarks[0]->title,
                  !steps ? "steps"
                  : !dt  ? "dt"
                         : "precision");
}

static bool wants_sections(void) {
    const char *flag = getenv("NPB_TIMER_FLAG");
    if (flag && *flag)
        return list_find("0,off,no,false", flag) < 0;
    return access("timer.flag", F_OK) == 0;
}

bool request_parse(const Arguments *arguments, Request *request, Error *error) {
    const char *variant = option_value(arguments, "variant");
    *request = (Request){.spec = {option_value(arguments, "class"), option_value(arguments, "size")},
                         .sampling = DEFAULT_SAMPLING,
                         .variant = variant ? variant : "tuned",
                         .label = option_value(arguments, "label"),
                         .record_path = option_value(arguments, "record"),
                         .json = option_value(arguments, "json") != NULL};
    int64_t samples = 0;
    int precision = -1;
    choose_benchmarks(arguments, request, error);
    request_device(arguments, &request->device, error);
    option_whole(arguments, "steps", 1, MOST_STEPS, &request->spec.steps, error);
    option_positive(arguments, "dt", &request->spec.dt, error);
    option_choice(arguments, "precision", "fp32,fp64", &precision, error);
    option_whole(arguments, "samples", 1, MAX_SAMPLES, &samples, error);
    request->spec.precision = (Precision)(precision + 1);
    request->sampling.samples = (int)samples;
    request->sampling.sections = wants_sections();
    gather_sources(arguments, &request->spec.sources, error);
    if (failed(error))
        return false;
    json_t *label = json_string(request->label ? request->label : "");
    if (!label)
        error_set(error, EXIT_USAGE, "--label must be UTF-8 text");
    json_decref(label);
    check_sources(request, error);
    check_applies(request, error);
    records_can_append(request->record_path, error);
    return !failed(error);
}

void request_release(Request *request) {
    Sources *sources = &request->spec.sources;
    for (int i = 0; i < sources->pattern_count; i++)
        free((void *)sources->patterns[i].bytes);
    free((void *)sources->patterns);
    free((void *)sources->files);
}

bool option_knob(GivenOption option, Short *name, const char **value, Error *error) {
    if (list_find("grid,block,set", option.name) < 0)
        return false;
    bool set = strcmp(option.name, "set") == 0;
    const char *equals = strchr(option.value, '=');
    if (set && !equals)
        return fail(error, EXIT_USAGE, "--set takes KNOB=VALUE, not '%s'", option.value);
    snprintf(name->text, sizeof name->text, "%.*s", set ? (int)(equals - option.value) : 8,
             set ? option.value : option.name);
    *value = set ? equals + 1 : option.value;
    return true;
}

bool request_settings(const Arguments *arguments, const Benchmark *benchmark, const Variant *variant,
                      Settings *settings, Error *error) {
    *settings = (Settings){0};
    for (int i = 0; i < arguments->option_count; i++) {
        Short name;
        const char *value;
        if (option_knob(arguments->options[i], &name, &value, error))
            variant_set_knob(benchmark, variant, settings, name.text, value, error);
    }
    return !failed(error);
}

bool request_can_reread(const Request *request, Error *error) {
    for (int i = 0; i < request->spec.sources.file_count; i++) {
        const char *path = request->spec.sources.files[i];
        struct stat status;
        if (strcmp(path, "-") == 0 || (stat(path, &status) == 0 && S_ISFIFO(status.st_mode)))
            return fail(error, EXIT_USAGE,
                        "several processes must read --input %s, so save it in a file first", path);
    }
    return true;
}

bool request_emit(const Request *request, const json_t *record, Error *error) {
    if (request->json)
        record_print(record);
    return !request->record_path || records_append(request->record_path, record, error);
}
