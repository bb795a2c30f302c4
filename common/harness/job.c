#include "harness/job.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/text.h"
#include "platform/control.h"
#include "platform/ranks.h"

/* The Makefile's BENCHMARKS is the one list of them. */
#define BENCHMARK(name) extern const Benchmark name##_benchmark;
BENCHMARK_LIST
#undef BENCHMARK
#define BENCHMARK(name) &name##_benchmark,
const Benchmark *const benchmarks[] = {BENCHMARK_LIST NULL};

const char *const precision_names[] = {"", "fp32", "fp64"};

#define MOST_VOLUME (INT64_C(1) << 50)

const Benchmark *benchmark_named(const char *name, Error *error) {
    char names[256] = "";
    for (const Benchmark *const *benchmark = benchmarks; *benchmark; benchmark++) {
        if (strcasecmp((*benchmark)->name, name) == 0)
            return *benchmark;
        append(names, sizeof names, "%s%s", *names ? ", " : "", (*benchmark)->name);
    }
    error_set(error, EXIT_USAGE, "there is no benchmark '%s'; there are %s", name, names);
    return NULL;
}

const Variant *variant_named(const Benchmark *benchmark, Backend backend, const char *name, Error *error) {
    char names[256] = "";
    for (const Variant *const *variant = benchmark->variants; *variant; variant++) {
        if ((*variant)->backend != backend)
            continue;
        if (strcasecmp((*variant)->name, name) == 0)
            return *variant;
        append(names, sizeof names, "%s%s", *names ? ", " : "", (*variant)->name);
    }
    error_set(error, EXIT_USAGE, "%s has no variant '%s' on the %s back end; it has %s", benchmark->title,
              name, backend_names[backend], names);
    return NULL;
}

bool variant_set_knob(const Benchmark *benchmark, const Variant *variant, Settings *settings,
                      const char *name, const char *text, Error *error) {
    Error cause = {0};
    return knob_set(variant->knobs, settings, name, text, &cause) ||
           fail(error, cause.code, "%s %s: %s", benchmark->title, variant->name, cause.text);
}

static const Class *class_named(const Benchmark *benchmark, const char *name, Error *error) {
    char names[64] = "";
    for (const Class *entry = benchmark->classes; entry->name; entry++) {
        if (toupper((unsigned char)name[0]) == entry->name && !name[1])
            return entry;
        append(names, sizeof names, "%s%c", *names ? ", " : "", entry->name);
    }
    error_set(error, EXIT_USAGE, "%s has no class '%s'; it has %s, and U with --size", benchmark->title, name,
              names);
    return NULL;
}

/* The smallest class that contains the size, or else the largest: its steps and dt suit that size. */
static const Class *class_containing(const Benchmark *benchmark, const int64_t size[3]) {
    const Class *entry = benchmark->classes;
    for (int axis = 0; axis < 3; axis++)
        while (entry[1].name && max64(entry->size[axis], 1) < size[axis])
            entry++;
    return entry;
}

static bool parse_size(const Benchmark *benchmark, const char *text, int64_t size[3], Error *error) {
    int given = parse_extents("--size", text, MOST_VOLUME, size, error);
    if (given > 1 && given != benchmark->axes)
        return fail(error, EXIT_USAGE, "--size %s has %d numbers, but %s takes %s", text, given,
                    benchmark->title,
                    benchmark->axes == 1   ? "one"
                    : benchmark->axes == 2 ? "one or two"
                                           : "one or three");
    for (int axis = given; given && axis < benchmark->axes; axis++)
        size[axis] = size[0];
    return given > 0;
}

static bool check_size(const Job *job, Error *error) {
    const Benchmark *benchmark = job->benchmark;
    Short size = extents_text(job->size, benchmark->axes);
    if ((double)job->size[0] * (double)job->size[1] * (double)job->size[2] > (double)MOST_VOLUME)
        return fail(error, EXIT_USAGE, "the size %s is too large: its product is 2^50 at most", size.text);
    for (int axis = 0; axis < benchmark->axes && !job->input; axis++)
        if (job->size[axis] < benchmark->least_size)
            return fail(error, EXIT_USAGE, "the size %s is too small: %s needs %ld along each axis",
                        size.text, benchmark->title, benchmark->least_size);
    return true;
}

static Job job_of_class(Job job, const Class *entry) {
    for (int axis = 0; axis < job.benchmark->axes; axis++)
        job.size[axis] = entry->size[axis];
    job.steps = entry->steps;
    job.dt = entry->dt;
    return job;
}

bool job_same_work(const Job *a, const Job *b) {
    return memcmp(a->size, b->size, sizeof a->size) == 0 && a->steps == b->steps && a->dt == b->dt;
}

/* Values that equal a class's are that class. */
static void name_class(Job *job) {
    job->class_name = 'U';
    for (const Class *entry = job->benchmark->classes; entry->name && !job->input; entry++) {
        Job standard = job_of_class(*job, entry);
        if (job_same_work(job, &standard))
            job->class_name = entry->name;
    }
}

static bool settle(Job *job, const JobSpec *spec, Error *error) {
    if (spec->steps && job->benchmark->has_steps)
        job->steps = spec->steps;
    if (spec->dt > 0 && job->benchmark->has_dt)
        job->dt = spec->dt;
    name_class(job);
    return check_size(job, error);
}

bool job_outline(Job *job, const Benchmark *benchmark, const JobSpec *spec, Error *error) {
    *job = (Job){.benchmark = benchmark, .size = {1, 1, 1}, .rank = ranks_index(), .ranks = ranks_count()};
    if (benchmark->has_precision)
        job->precision = spec->precision ? spec->precision : PRECISION_FP32;
    int64_t size[3] = {1, 1, 1};
    if (spec->size && !parse_size(benchmark, spec->size, size, error))
        return false;
    bool own = spec->size || spec->steps || spec->dt > 0 || spec->sources.file_count ||
               spec->sources.pattern_count ||
               (benchmark->implicit_file && access(benchmark->implicit_file, F_OK) == 0);
    bool named = spec->class_name && !(own && strcasecmp(spec->class_name, "U") == 0);
    const Class *entry =
        named ? class_named(benchmark, spec->class_name, error) : class_containing(benchmark, size);
    if (!entry)
        return false;
    *job = job_of_class(*job, entry);
    if (spec->size)
        memcpy(job->size, size, sizeof size);
    return settle(job, spec, error);
}

bool job_open(Job *job, const Benchmark *benchmark, const JobSpec *spec, const Device *device, Error *error) {
    if (!job_outline(job, benchmark, spec, error))
        return false;
    Sources sources = spec->sources;
    if (!sources.file_count && !spec->size && benchmark->implicit_file &&
        access(benchmark->implicit_file, F_OK) == 0) {
        if (job->rank == 0)
            notice("%s takes its parameters from %s in this folder", benchmark->title,
                   benchmark->implicit_file);
        sources.files = &benchmark->implicit_file;
        sources.file_count = 1;
    }
    if (!sources.file_count && !sources.pattern_count)
        return true;
    sources.size_given = spec->size != NULL;
    sources.memory_bytes = device_free_bytes(device);
    if (!benchmark->load(job, &sources, error))
        return false;
    if (job->input && sources.file_count && job->ranks > 1)
        return fail(error, EXIT_USAGE, "your own input runs on one rank only");
    return settle(job, spec, error);
}

void job_close(Job *job) {
    if (job->input)
        job->benchmark->unload(job->input);
    free(job->expected);
    job->input = job->expected = NULL;
}

Job job_shortened(const Job *job, int64_t share) {
    Job brief = *job;
    brief.expected = NULL;
    brief.capacity = 0;
    if (job->benchmark->has_steps)
        brief.steps = divide_up(job->steps, share);
    else if (!job->input)
        brief.size[0] = max64(divide_up(job->size[0], share), job->benchmark->least_size);
    name_class(&brief);
    return brief;
}
