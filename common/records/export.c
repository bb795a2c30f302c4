#include "records/export.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/text.h"
#include "records/fields.h"
#include "records/names.h"
#include "records/table.h"

/* Writes into memory first, so that damage found late leaves no half of an export. */
static bool export_lines(Selection selection, void (*head)(FILE *), RecordVisitor line, Error *error) {
    char *text = NULL;
    size_t length = 0;
    FILE *memory = open_memstream(&text, &length);
    if (memory && head)
        head(memory);
    if (memory)
        selection_visit(selection, line, memory, error);
    if (!memory || ferror(memory) | fclose(memory))
        error_set(error, EXIT_CANNOT_RUN, "no memory for the export");
    if (!failed(error))
        fwrite(text, 1, length, stdout);
    free(text);
    return !failed(error);
}

static void write_jsonl(json_t *record, void *file) {
    char *line = json_dumps(record, RECORD_FORMAT);
    fprintf(file, "%s\n", line ? line : "");
    free(line);
}

bool export_jsonl(Selection selection, Error *error) {
    return export_lines(selection, NULL, write_jsonl, error);
}

/* ---- CSV ---- */

static const struct {
    const char *heading, *path;
    bool measured; /* given only for a verified record */
} columns[] = {
    {"date", "date", false},
    {"label", "label", false},
    {"kind", "kind", false},
    {"benchmark", "benchmark", false},
    {"class", "class", false},
    {"size", "size", false},
    {"steps", "steps", false},
    {"dt", "dt", false},
    {"precision", "precision", false},
    {"input", "input", false},
    {"backend", "backend", false},
    {"variant", "variant", false},
    {"grid", "knobs.grid", false},
    {"block", "knobs.block", false},
    {"knobs", "knobs", false},
    {"threads", "threads", false},
    {"ranks", "ranks", false},
    {"shortened", "shortened", false},
    {"verification", "verification", false},
    {"reason", "reason", false},
    {"seconds", "seconds", true},
    {"spread", "spread", true},
    {"mops", "mops", true},
    {"rate", "rate.value", true},
    {"rate_unit", "rate.unit", true},
    {"sections", "sections", true},
    {"throttled", "telemetry.throttle", false},
    {"other_processes", "telemetry.other_processes", false},
    {"joules", "telemetry.joules", true},
    {"host", "machine.host", false},
    {"cpu", "machine.cpu", false},
    {"gpu", "machine.gpu", false},
    {"gpu_uuid", "machine.gpu_uuid", false},
    {"driver", "machine.driver", false},
    {"version", "build.version", false},
    {"commit", "build.commit", false},
    {"cc", "build.cc", false},
    {"cflags", "build.cflags", false},
    {"nvcc", "build.nvcc", false},
    {"run", "run", false},
};

/* Quoted as RFC 4180 has it. A spreadsheet runs even quoted text that starts like a formula, unless an
 * apostrophe comes first. */
static void write_csv_text(FILE *file, const char *text) {
    char first = text[strspn(text, " \t\r\n")];
    bool formula = (first && strchr("=+-@", first)) || *text == '\t' || *text == '\r';
    bool quoted = formula || strpbrk(text, "\",;\t\r\n ");
    fputs(formula ? "\"'" : quoted ? "\"" : "", file);
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1)
        fprintf(file, "%.*s\"\"", (int)(quote - text), text);
    fprintf(file, "%s%s", text, quoted ? "\"" : "");
}

static void write_csv_head(FILE *file) {
    for (int i = 0; i < COUNT_OF(columns); i++)
        fprintf(file, "%s%c", columns[i].heading, i + 1 < COUNT_OF(columns) ? ',' : '\n');
}

static void write_csv(json_t *record, void *file) {
    bool verified = field_is(record, "verification", "successful");
    for (int i = 0; i < COUNT_OF(columns); i++) {
        const json_t *value = verified || !columns[i].measured ? field(record, columns[i].path) : NULL;
        char text[2048];
        text[0] = '\0';
        if (!json_is_string(value))
            append_value(text, sizeof text, value);
        if (json_is_number(value))
            fputs(text, file);
        else
            write_csv_text(file, json_is_string(value) ? json_string_value(value) : text);
        fputc(i + 1 < COUNT_OF(columns) ? ',' : '\n', file);
    }
}

bool export_csv(Selection selection, Error *error) {
    return export_lines(selection, write_csv_head, write_csv, error);
}

/* ---- Markdown ---- */

static void add_markdown_row(json_t *record, void *table) {
    double seconds = verified_seconds(record), mops = verified_mops(record),
           spread = field_number(record, "spread");
    const char *reason = field_text(record, "reason");
    table_cell(table, "%s", field_text(record, "date"));
    table_cell(table, "%s", field_text(record, "label"));
    table_cell(table, "%s", name_of(record, 1U << LEVEL_KNOBS | 1U << LEVEL_THREADS).text);
    table_cell(table, "%s", device_of(record));
    table_cell(table, "%s", isnan(seconds) ? "" : seconds_text(seconds).text);
    if (isnan(seconds) || isnan(spread))
        table_cell(table, "%s", "");
    else
        table_cell(table, "%.1f%%", 100 * spread);
    table_cell(table, "%s", isnan(mops) ? "" : figure_text(mops).text);
    table_cell(table, "%s%s%s", field_text(record, "verification"), *reason ? ": " : "", reason);
}

bool export_markdown(Selection selection, Error *error) {
    Table table = table_new("Date,Label,Configuration,Device,>Time,>Spread,>Mop/s,Verification");
    if (selection_visit(selection, add_markdown_row, &table, error))
        table_print_markdown(&table, stdout);
    else
        json_decref(table.cells);
    return !failed(error);
}
