/* gridmark history: each configuration over time, with its step changes named. */
#include "records/history.h"

#include <math.h>

#include "commands/compare.h"
#include "harness/text.h"
#include "records/differences.h"
#include "records/fields.h"
#include "records/record.h"
#include "records/statistics.h"
#include "records/table.h"

enum { LATEST_SHOWN = 10, LINE_TEXT = 4096 };

static void describe_step(char *text, size_t size, const json_t *step) {
    double ratio = field_number(step, "ratio");
    append(text, size, "step: %s, %+.1f%% (%s to %s)", ratio > 1 ? "slower" : "faster", 100 * (ratio - 1),
           seconds_text(field_number(step, "before")).text, seconds_text(field_number(step, "after")).text);
    size_t index;
    json_t *change;
    json_array_foreach(field(step, "changes"), index, change) {
        append(text, size, "; ");
        append_difference(text, size, change);
    }
    if (index == 0)
        append(text, size, "; the records show no change of machine or build");
}

static void add_point(Table *table, size_t index, const json_t *point, const json_t *step) {
    double seconds = field_number(point, "seconds");
    table_cell(table, "%zu", index + 1);
    table_cell(table, "%s", field_text(point, "date"));
    table_cell(table, "%s", field_text(point, "commit"));
    table_cell(table, "%s", field_text(point, "label"));
    table_cell(table, "%s", isnan(seconds) ? "-" : seconds_text(seconds).text);
    table_cell(table, "%s", field(point, "mops") ? figure_text(field_number(point, "mops")).text : "-");

    char note[LINE_TEXT] = "";
    if (!field_is(point, "verification", "successful"))
        append(note, sizeof note, "%s ", field_is(point, "verification", "failed") ? "FAILED" : "no time");
    append(note, sizeof note, "%s%s", json_is_true(field(point, "throttled")) ? "throttled " : "",
           json_is_true(field(point, "shared")) ? "shared " : "");
    if (step)
        describe_step(note, sizeof note, step);
    table_cell(table, "%s", note);
}

/* Unless all runs are wanted: the first, the latest few, those on either side of a step, and any that failed.
 */
static void print_series(json_t *series, void *context) {
    const bool *every_run = context;
    const json_t *points = field(series, "points"), *steps = field(series, "steps");
    size_t count = json_array_size(points), step_count = json_array_size(steps), passed = 0, shown = 0, index;
    Table table = table_new(">Run,Date,Commit,Label,>Time,>Mop/s,Notes");
    json_t *point;
    json_array_foreach(points, index, point) {
        const json_t *step = json_array_get(steps, passed);
        double ahead = field_number(step, "index") - (double)index;
        passed += ahead == 0;
        if (*every_run || index == 0 || index + LATEST_SHOWN >= count || ahead <= 1 ||
            field_is(point, "verification", "failed")) {
            add_point(&table, index, point, ahead == 0 ? step : NULL);
            shown++;
        }
    }
    const char *device = field_text(series, "device");
    printf("%s: %zu run%s, %zu step%s%s%s%s\n", field_text(series, "name"), count, count == 1 ? "" : "s",
           step_count, step_count == 1 ? "" : "s", *device ? "; latest on " : "", device,
           shown < count ? " (--all lists every run)" : "");
    table_print(&table, stdout);
    putchar('\n');
}

static void print_series_json(json_t *series, void *context) {
    (void)context;
    record_print(series);
}

static void history_main(const Arguments *arguments, Error *error) {
    double threshold = DEFAULT_THRESHOLD;
    bool every_run = option_value(arguments, "all");
    if (arguments->operand_count == 0) {
        error_set(error, EXIT_USAGE, "history takes record files, NPB logs or folders of them");
        return;
    }
    Evidence evidence = {0};
    if (option_threshold(arguments, &threshold, error) &&
        evidence_read(&evidence, (Selection){arguments->operands, arguments->operand_count}, error))
        history_visit(evidence.all, threshold,
                      option_value(arguments, "json") ? print_series_json : print_series, &every_run, error);
    if (evidence.all.count == 0)
        error_set(error, EXIT_UNDECIDED, "there are no records to show");
    evidence_release(&evidence);
}

static const Option options[] = {
    {"threshold", "PERCENT", "the least change that counts as a step (default 3%)"},
    {"all", NULL, "list every run, not only the latest and those at a step"},
    {"json", NULL, "print one JSON object for each configuration"},
    {0}};

const Command history_command = {.name = "history",
                                 .operands = "PATH...",
                                 .summary = "Show results over time, and name what changed at each step.",
                                 .example = "history results",
                                 .options = {options},
                                 .main = history_main};
