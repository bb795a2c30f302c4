#include "records/ranking.h"

#include <math.h>
#include <stdlib.h>

#include "harness/text.h"
#include "records/fields.h"
#include "records/report.h"
#include "records/table.h"

enum { NAME = 512, LEAST_FOR_SPREAD = 3 };
static const double RESOLUTION = 0.01, ASSUMED_SPREAD = 0.02;

/* Points are ranked together only if this is the same for them, which a shortened job's never is. */
static void name_job(const json_t *record, char name[NAME]) {
    const json_t *whole = field(record, "whole");
    snprintf(name, NAME, "%s class %s", field_text(record, "benchmark"),
             field_text(whole ? whole : record, "class"));
    if (whole) {
        append(name, NAME, " (");
        append_value(name, NAME, field(whole, "size"));
        append(name, NAME, ") SHORTENED to");
    }
    append(name, NAME, " (");
    append_value(name, NAME, field(record, "size"));
    append(name, NAME, ", %.0f iterations", field_number(record, "steps"));
    if (field(record, "precision"))
        append(name, NAME, ", %s", field_text(record, "precision"));
    append(name, NAME, ") on %s",
           field_text(record, field_is(record, "backend", "cuda") ? "machine.gpu" : "machine.cpu"));
}

static void name_point(const json_t *record, char name[NAME]) {
    bool preset = json_object_size(field(record, "swept")) == 0;
    char knobs[NAME] = "";
    append_value(knobs, sizeof knobs, field(record, preset ? "knobs" : "swept"));
    snprintf(name, NAME, "%s%s%s", knobs, preset && *knobs ? " " : "", preset ? "(default)" : "");
}

static int by_seconds(const void *left, const void *right) {
    double a = verified_seconds(*(json_t *const *)left), b = verified_seconds(*(json_t *const *)right);
    return (a > b) - (a < b);
}

/* The relative standard error of a record's median. */
static double uncertainty(const json_t *record) {
    double count = fmax((double)json_array_size(field(record, "samples")), 1);
    return 1.2533 * (count < LEAST_FOR_SPREAD ? ASSUMED_SPREAD : field_number(record, "spread")) /
           sqrt(count);
}

static bool level_with(const json_t *record, const json_t *best) {
    double gap = verified_seconds(record) / verified_seconds(best) - 1;
    return gap <= fmax(2 * hypot(uncertainty(record), uncertainty(best)), RESOLUTION);
}

/* Over a point's launches: the most registers and shared memory, and the least occupancy. */
static void add_resources(Table *table, const json_t *record) {
    double registers = NAN, shared = NAN, occupancy = NAN;
    size_t index;
    const json_t *launch;
    json_array_foreach(field(record, "launches"), index, launch) {
        registers = fmax(registers, field_number(launch, "registers"));
        shared = fmax(shared, field_number(launch, "shared_bytes"));
        occupancy = fmin(occupancy, field_number(launch, "occupancy"));
    }
    table_cell(table, isnan(registers) ? "-" : "%.0f", registers);
    table_cell(table, isnan(shared) ? "-" : "%.0f", shared);
    table_cell(table, isnan(occupancy) ? "-" : "%.0f%%", 100 * occupancy);
}

static void print_job(const char *name, const json_t *points) {
    size_t count = json_array_size(points);
    json_t **sorted = calloc(count, sizeof(json_t *));
    double yardstick = NAN;
    if (!sorted)
        return;
    for (size_t i = 0; i < count; i++) {
        sorted[i] = json_array_get(points, i);
        if (isnan(yardstick) && json_is_true(field(sorted[i], "default")))
            yardstick = verified_seconds(sorted[i]);
    }
    qsort(sorted, count, sizeof(json_t *), by_seconds);
    bool gpu = field_is(sorted[0], "backend", "cuda");
    Table table =
        table_new(gpu ? ">rank,,>time,>rate,>spread,>gain,>registers,>shared,>occupancy,variant,knobs"
                      : ">rank,,>time,>rate,>spread,>gain,>threads,variant,knobs");
    for (size_t i = 0; i < count; i++) {
        const json_t *record = sorted[i];
        char point[NAME];
        name_point(record, point);
        table_cell(&table, "%zu", i + 1);
        table_cell(&table, "%s", level_with(record, sorted[0]) ? "*" : "");
        table_cell(&table, "%s", seconds_text(verified_seconds(record)).text);
        table_cell(&table, "%s", rate_text(record).text);
        table_cell(&table, "%s", spread_text(record).text);
        table_cell(&table, isnan(yardstick) ? "-" : "%.2fx", yardstick / verified_seconds(record));
        if (gpu)
            add_resources(&table, record);
        else
            table_cell(&table, "%.0f", field_number(record, "threads"));
        table_cell(&table, "%s", field_text(record, "variant"));
        table_cell(&table, "%s", point);
    }
    printf("%s\n\n", name);
    table_print(&table, stdout);
    putchar('\n');
    free(sorted);
}

static void add_untimed(Table *table, const json_t *record) {
    char point[NAME];
    name_point(record, point);
    table_cell(table, "%s", field_is(record, "verification", "failed") ? "FAILED" : "skipped");
    table_cell(table, "%s %s", field_text(record, "benchmark"), field_text(record, "class"));
    table_cell(table, "%s %s", field_text(record, "variant"), point);
    table_cell(table, "%s", field_text(record, "reason"));
}

void ranking_print(const json_t *records) {
    json_t *jobs = json_object(), *record, *points;
    Table untimed = table_new("no time,job,point,reason");
    size_t index;
    json_array_foreach(records, index, record) {
        char name[NAME];
        name_job(record, name);
        if (isnan(verified_seconds(record)))
            add_untimed(&untimed, record);
        else
            json_array_append(member_of(jobs, name, json_array), record);
    }
    const char *name;
    json_object_foreach(jobs, name, points) {
        print_job(name, points);
    }
    if (json_object_size(jobs) > 0)
        puts("* cannot be told from the best. Gain is over the first default point measured on the same "
             "job.\n");
    table_print(&untimed, stdout);
    json_decref(jobs);
}

void ranking_judge(const json_t *records, Error *error) {
    bool any_ran = json_array_size(records) == 0;
    size_t index;
    const json_t *record;
    json_array_foreach(records, index, record) {
        char point[NAME];
        name_point(record, point);
        any_ran |= field_is(record, "verification", "successful");
        if (field_is(record, "verification", "failed"))
            error_set(error, EXIT_WRONG, "%s %s failed at %s: %s", field_text(record, "benchmark"),
                      field_text(record, "variant"), point, field_text(record, "reason"));
    }
    if (!any_ran)
        error_set(error, EXIT_CANNOT_RUN, "no point could run: %s",
                  field_text(json_array_get(records, 0), "reason"));
}
