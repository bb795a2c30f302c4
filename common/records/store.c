/* Reading records. Parsing JSON is nearly all of the cost, so lines are parsed a batch at a time on all
 * cores, and no record is held longer than its batch unless the visitor keeps it. */
#include "records/store.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "records/fields.h"
#include "records/npb_log.h"

enum { BATCH_LINES = 512 };

typedef struct {
    RecordVisitor visit;
    void *context;
    bool threaded;
    json_t *seen;  /* the digests of the records so far, as keys */
    int64_t count; /* repeats included */
} Reader;

typedef struct {
    char *text;
    int64_t number;
    bool complete;
    json_t *record;
    uint64_t digest;
    char fault[256]; /* empty for a sound record */
} Line;

static void offer(Reader *reader, json_t *record, uint64_t digest) {
    Short key = hex_text(digest);
    reader->count++;
    if (json_object_get(reader->seen, key.text))
        return;
    json_object_set_new_nocheck(reader->seen, key.text, json_true());
    reader->visit(record, reader->context);
}

static void offer_logged(json_t *record, void *reader) {
    offer(reader, record, value_digest(record));
}

/* ---- One line ---- */

static bool is_numbers(const json_t *value) {
    size_t index;
    json_t *item;
    json_array_foreach(value, index, item)
        if (!json_is_number(item))
            return false;
    return json_is_array(value);
}

static bool absent_or_positive(const json_t *value) {
    return !value || json_is_null(value) || json_number_value(value) > 0;
}

static void check_record(const json_t *record, char *fault, size_t size) {
    static const char *const texts[] = {"run", "benchmark", "class", "backend", "variant", "verification"};
    double schema = field_number(record, "schema");
    if (schema > RECORD_SCHEMA) {
        append(fault, size, "schema %g is newer than this Gridmark's schema %d; use a later release", schema,
               RECORD_SCHEMA);
        return;
    }
    const char *lacking = schema != RECORD_SCHEMA ? "schema" : NULL;
    for (int i = 0; i < COUNT_OF(texts) && !lacking; i++)
        if (!json_is_string(field(record, texts[i])))
            lacking = texts[i];
    if (!lacking && !is_numbers(field(record, "size")))
        lacking = "size";
    if (!lacking && !json_is_number(field(record, "steps")))
        lacking = "steps";

    if (lacking)
        append(fault, size, "not a record: '%s' is missing or of the wrong type", lacking);
    else if (list_find("successful,failed,skipped", field_text(record, "verification")) < 0)
        append(fault, size, "'verification' must be successful, failed or skipped");
    else if (field_is(record, "verification", "successful") &&
             !(absent_or_positive(field(record, "seconds")) && absent_or_positive(field(record, "mops"))))
        append(fault, size, "'seconds' and 'mops' must be numbers above 0, or absent");
}

static void parse_line(Line *line) {
    json_error_t problem;
    line->fault[0] = '\0';
    line->record = json_loads(line->text, 0, &problem);
    if (!line->record && json_error_code(&problem) == json_error_numeric_overflow)
        line->record = json_loads(line->text, JSON_DECODE_INT_AS_REAL, &problem); /* a count past 2^63 */
    if (!line->record) {
        append(line->fault, sizeof line->fault, "damaged record: %s, at column %d", problem.text,
               problem.column);
        return;
    }
    check_record(line->record, line->fault, sizeof line->fault);
    line->digest = value_digest(line->record);
}

/* ---- One file ---- */

static const char *after_blanks(const char *text) {
    return text + strspn(text, " \t");
}

static bool next_filled_line(Lines *lines) {
    while (lines_next(lines))
        if (*after_blanks(lines->line))
            return true;
    return false;
}

static void read_batch(Reader *reader, const Lines *lines, Line *batch, int count) {
#pragma omp parallel for schedule(static) if (reader->threaded && count == BATCH_LINES)
    for (int i = 0; i < count; i++)
        parse_line(&batch[i]);

    for (int i = 0; i < count && !failed(lines->error); i++) {
        Lines place = *lines;
        place.number = batch[i].number;
        if (!*batch[i].fault)
            offer(reader, batch[i].record, batch[i].digest);
        else if (!batch[i].complete && is_cut_off(batch[i].text, strlen(batch[i].text)))
            notice("%s:%ld: skipping the last line, which was cut off", lines->path, place.number);
        else
            lines_refuse(&place, "%s", batch[i].fault);
    }

#pragma omp parallel for schedule(static) if (reader->threaded && count == BATCH_LINES)
    for (int i = 0; i < count; i++) {
        json_decref(batch[i].record);
        free(batch[i].text);
    }
}

/* Reads on from the line that `lines` holds. */
static void read_json_lines(Reader *reader, Lines *lines) {
    Line batch[BATCH_LINES];
    for (bool more = true; more && !failed(lines->error);) {
        int count = 0;
        for (; more && count < BATCH_LINES; more = next_filled_line(lines)) {
            char *text = strdup(lines->line);
            if (!text) {
                error_set(lines->error, EXIT_CANNOT_RUN, "no memory to read %s", lines->path);
                break;
            }
            batch[count++] = (Line){.text = text, .number = lines->number, .complete = lines->complete};
        }
        read_batch(reader, lines, batch, count);
    }
}

static bool named_as_records(const char *path) {
    const char *ending = strrchr(path, '.');
    return ending && strcmp(ending, ".jsonl") == 0;
}

static bool read_file(Reader *reader, const char *path, Error *error) {
    Lines lines;
    if (!lines_open(&lines, path, error))
        return false;
    if (next_filled_line(&lines)) {
        int64_t first = lines.number;
        if (*after_blanks(lines.line) == '{')
            read_json_lines(reader, &lines);
        else if (npb_log_read(&lines, offer_logged, reader) == 0)
            error_set(error, EXIT_USAGE,
                      "%s:%ld: not a record, and no whole NPB 'Benchmark Completed' block follows", path,
                      first);
    }
    lines_close(&lines);
    return !failed(error);
}

/* ---- A folder ---- */

/* Job outputs have any name, so every file is tried. One that yields nothing, such as a plot, is passed over
 * unless its name says that it holds records. */
static void read_member(Reader *reader, const char *path, Error *error) {
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return;
    Error attempt = {0};
    int64_t before = reader->count;
    if (!read_file(reader, path, &attempt) && (named_as_records(path) || reader->count > before))
        error_set(error, attempt.code, "%s", attempt.text);
}

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

static void read_folder(Reader *reader, const char *folder, Error *error) {
    struct dirent **entries;
    int count = scandir(folder, &entries, is_visible, versionsort);
    if (count < 0) {
        error_set(error, EXIT_USAGE, "cannot read %s: %s", folder, strerror(errno));
        return;
    }
    int64_t before = reader->count;
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX + sizeof entries[i]->d_name] = "";
        append(path, sizeof path, "%s/%s", folder, entries[i]->d_name);
        if (!failed(error))
            read_member(reader, path, error);
        free(entries[i]);
    }
    free((void *)entries);
    if (!failed(error) && reader->count == before)
        notice("%s holds no records or NPB logs (folders inside it are not read)", folder);
}

static bool read_paths(Reader reader, char *const *paths, int count, Error *error) {
    reader.seen = json_object();
    for (int i = 0; i < count && !failed(error); i++) {
        struct stat status;
        if (stat(paths[i], &status) == 0 && S_ISDIR(status.st_mode))
            read_folder(&reader, paths[i], error);
        else
            read_file(&reader, paths[i], error);
    }
    json_decref(reader.seen);
    return !failed(error);
}

bool records_visit(char *const *paths, int count, RecordVisitor visit, void *context, Error *error) {
    return read_paths((Reader){.visit = visit, .context = context, .threaded = true}, paths, count, error);
}

static void keep(json_t *record, void *records) {
    json_array_append(records, record);
}

bool records_read(const char *path, json_t *records, Error *error) {
    return read_paths((Reader){.visit = keep, .context = records}, (char *const *)&path, 1, error);
}
