/* A run opens with a banner and ends with a block of `label = value` lines under "NAME Benchmark Completed".
 * Everything else in a job's output is noise. A block counts once its Verification line has been read. */
#include "records/npb_log.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "records/fields.h"

typedef enum { CLASS, SIZE, ITERATIONS, TIME, MOPS, THREADS, PROCESSES, VERIFICATION, RESULT_COUNT } Result;

static const char *const result_labels[RESULT_COUNT] = {"Class,class_npb", "Size",        "Iterations",
                                                        "Time in seconds", "Mop/s total", "Total threads",
                                                        "Total processes", "Verification"};

/* Lines that follow the results, and where they go in a record. */
static const struct {
    const char *labels, *part, *key;
} details[] = {
    {"Version", "build", "version"},
    {"Compile date", "build", "date"},
    {"FC,F77,MPIFC,MPIF77,CC,MPICC", "build", "cc"},
    {"FFLAGS,CFLAGS", "build", "cflags"},
    {"NVCC version", "build", "nvcc"},
    {"CPU device", "machine", "cpu"},
    {"GPU device", "machine", "gpu"},
};

enum { VALUE_TEXT = 256, DETAIL_LINES = 32 };

typedef struct {
    int64_t line;    /* of its heading; 0 if no block is open */
    size_t margin;   /* the width of what a launcher put before each line, such as "0: " */
    char margin_end; /* the last character of that, by which noise is told from results */
    char name[32];
    char results[RESULT_COUNT][VALUE_TEXT];
    char details[COUNT_OF(details)][VALUE_TEXT];
    uint64_t identity;
} Block;

typedef struct {
    Lines *lines;
    RecordVisitor visit;
    void *context;
    int64_t count;
    uint64_t digest; /* of all lines so far: tells a log's runs apart, and is the same in a copy of it */
    Block block;
    int64_t started_line; /* of a run that has no result yet, or 0 */
    char started_name[32];
} Log;

/* Copies the text from `start` to `end` without its outer blanks. */
static void copy_trimmed(char *text, size_t size, const char *start, const char *end) {
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    size_t length = (size_t)min64(end - start, (int64_t)size - 1);
    memcpy(text, start, length);
    text[length] = '\0';
}

static bool in_name(char c) {
    return isalnum((unsigned char)c) || c == '-' || c == '_' || c == '.';
}

/* NaN unless all of the text is one finite number above 0. */
static double positive_number(const char *text) {
    const char *end;
    double number = read_real(text, &end);
    return !*end && isfinite(number) && number > 0 ? number : NAN;
}

/* Appends the numbers of "64x  64x  64" to an array. False if the text holds anything else. */
static bool read_counts(const char *text, json_t *counts) {
    for (;;) {
        text += strspn(text, " \t");
        size_t digits = strspn(text, "0123456789");
        if (digits == 0 || digits > 18)
            return false;
        json_array_append_new(counts, json_integer(strtoll(text, NULL, 10)));
        text += digits + strspn(text + digits, ". \t");
        if (*text != 'x')
            return *text == '\0';
        text++;
    }
}

static json_int_t count_or(const char *text, json_int_t otherwise) {
    double number = positive_number(text);
    return number >= 1 && number < 1e15 ? (json_int_t)number : otherwise;
}

/* A time and a rate go only to a run that verified and printed a finite rate. */
static void add_outcome(json_t *record, const Block *block) {
    const char *verification = block->results[VERIFICATION];
    bool verified = strcmp(verification, "SUCCESSFUL") == 0,
         wrong = strcmp(verification, "UNSUCCESSFUL") == 0;
    json_object_set_new(record, "verification",
                        json_string(verified ? "successful"
                                    : wrong  ? "failed"
                                             : "skipped"));

    double seconds = positive_number(block->results[TIME]), mops = positive_number(block->results[MOPS]);
    if (!verified) {
        json_object_set_new(record, "reason", json_sprintf("Verification = %s", verification));
    } else if (isnan(mops)) {
        json_object_set_new(record, "reason", json_sprintf("Mop/s total = %s", block->results[MOPS]));
    } else {
        if (!isnan(seconds))
            json_object_set_new(record, "seconds", json_real(seconds));
        json_object_set_new(record, "mops", json_real(mops));
    }
}

static void add_details(json_t *record, const Block *block) {
    for (int i = 0; i < COUNT_OF(details); i++) {
        if (!*block->details[i])
            continue;
        if (!field(record, details[i].part))
            json_object_set_new(record, details[i].part, json_object());
        json_object_set_new(field(record, details[i].part), details[i].key, json_string(block->details[i]));
    }
}

static json_t *block_record(const Block *block) {
    char name[sizeof block->name],
        class_name[2] = {(char)toupper((unsigned char)*block->results[CLASS]), '\0'};
    for (size_t i = 0; i < sizeof name; i++)
        name[i] = (char)tolower((unsigned char)block->name[i]);
    json_t *size = json_array();
    if (!read_counts(block->results[SIZE], size))
        json_array_clear(size);

    json_t *record =
        json_pack("{si ss ss ss ss ss so sI ss ss sI}", "schema", RECORD_SCHEMA, "kind", "run", "source",
                  NPB_LOG_SOURCE, "run", hex_text(block->identity).text, "benchmark", name, "class",
                  class_name, "size", size, "steps", count_or(block->results[ITERATIONS], 0), "backend",
                  "unknown", "variant", "unknown", "ranks", count_or(block->results[PROCESSES], 1));
    if (count_or(block->results[THREADS], 0))
        json_object_set_new(record, "threads", json_integer(count_or(block->results[THREADS], 0)));
    add_outcome(record, block);
    add_details(record, block);
    return record;
}

/* Ends the run that is under way: with its record if it has a whole block, and else with a notice. */
static void end_run(Log *log) {
    const Block *block = &log->block;
    json_t *record = NULL;
    if (*block->results[VERIFICATION] && isalpha((unsigned char)*block->results[CLASS]))
        record = block_record(block);
    if (record) {
        log->count++;
        log->visit(record, log->context);
        json_decref(record);
    } else if (block->line || log->started_line) {
        notice("%s:%ld: %s is incomplete: it started and gave no result", log->lines->path,
               block->line ? block->line : log->started_line, block->line ? block->name : log->started_name);
    }
    memset(&log->block, 0, sizeof log->block);
    log->started_line = 0;
}

/* " NAS Parallel Benchmarks (NPB3.3-MZ-OMP) - SP-MZ OpenMP Benchmark" */
static bool read_banner(Log *log, const char *line) {
    const char *title = strstr(line, "NAS Parallel Benchmarks");
    const char *name = title ? strstr(title, "- ") : NULL;
    if (!name || !strstr(name, " Benchmark"))
        return false;
    end_run(log);
    const char *end = name += 2;
    while (in_name(*end))
        end++;
    copy_trimmed(log->started_name, sizeof log->started_name, name, end);
    log->started_line = log->lines->number;
    return true;
}

static bool read_heading(Log *log, const char *line) {
    const char *end = strstr(line, " Benchmark Completed");
    if (!end)
        return false;
    while (end > line && end[-1] == ' ')
        end--;
    const char *name = end;
    while (name > line && in_name(name[-1]))
        name--;
    if (name == end)
        return false;
    if (log->block.line)
        end_run(log);
    log->block.line = log->lines->number;
    log->block.margin = name > line ? (size_t)(name - line - 1) : 0;
    log->block.margin_end = line[log->block.margin ? log->block.margin - 1 : 0];
    copy_trimmed(log->block.name, sizeof log->block.name, name, end);
    return true;
}

static void read_labelled(Log *log, const char *line) {
    Block *block = &log->block;
    const char *equals = strchr(line, '=');
    if (!equals || (size_t)(equals - line) <= block->margin ||
        (block->margin && line[block->margin - 1] != block->margin_end))
        return;
    char label[32];
    copy_trimmed(label, sizeof label, line + block->margin, equals);

    char *value = NULL;
    if (!*block->results[VERIFICATION]) {
        for (int i = 0; i < RESULT_COUNT; i++)
            if (list_find(result_labels[i], label) >= 0)
                value = block->results[i];
        if (value && *value)
            lines_refuse(log->lines, "a second '%s' in one result block: the outputs of two runs are mixed",
                         label);
        block->identity = log->digest;
    } else if (log->lines->number - block->line <= DETAIL_LINES + RESULT_COUNT) {
        for (int i = 0; i < COUNT_OF(details); i++)
            if (list_find(details[i].labels, label) >= 0)
                value = block->details[i];
    }
    if (value && !*value)
        copy_trimmed(value, VALUE_TEXT, equals + 1, equals + strlen(equals));
}

int64_t npb_log_read(Lines *lines, RecordVisitor visit, void *context) {
    Log log = {.lines = lines, .visit = visit, .context = context};
    do {
        log.digest = text_digest(log.digest, lines->line);
        if (!read_banner(&log, lines->line) && !read_heading(&log, lines->line) && log.block.line)
            read_labelled(&log, lines->line);
    } while (!failed(lines->error) && lines_next(lines));
    if (!failed(lines->error))
        end_run(&log);
    return log.count;
}
