#include "records/comparison_report.h"

#include <math.h>

#include "harness/text.h"
#include "records/differences.h"
#include "records/fields.h"
#include "records/record.h"

enum { LINE_TEXT = 2400, PHASES_SHOWN = 3 };

static const char *const words[ROW_VERDICT_COUNT] = {
    "slower", "faster", "same", "inconclusive", "failed", "missing from OLD", "missing from NEW"};

ComparisonReport comparison_report_new(Style style) {
    return (ComparisonReport){
        .style = style,
        .results = table_new("Configuration,>Runs,>Old,>New,>Time ratio,>95% interval,Verdict,Notes"),
        .phases = table_new("Configuration,Phase that moved,>Old,>New,>Change"),
        .differences = json_object()};
}

static void add_time(Table *table, double seconds) {
    table_cell(table, "%s", isnan(seconds) ? "-" : seconds_text(seconds).text);
}

static void add_remarks(Table *table, const json_t *row) {
    char text[LINE_TEXT] = "";
    double more = field_number(row, "more_runs");
    if (more > 0)
        append(text, sizeof text, "%s %.0f more run%s a side would decide",
               more >= MOST_MORE_PROCESSES ? "over" : "about", more, more == 1 ? "" : "s");
    size_t index;
    json_t *note;
    json_array_foreach(field(row, "notes"), index, note)
        append(text, sizeof text, "%s%s", *text ? "; " : "", json_string_value(note));
    table_cell(table, "%s", text);
}

static void add_result(Table *table, const json_t *row, RowVerdict verdict) {
    table_cell(table, "%s", field_text(row, "name"));
    table_cell(table, "%.0f/%.0f", json_number_value(field(row, "old.processes")),
               json_number_value(field(row, "new.processes")));
    add_time(table, field_number(row, "old.seconds"));
    add_time(table, field_number(row, "new.seconds"));
    double ratio = field_number(row, "ratio");
    int decimals = ratio < 0.1 ? (int)fmin(2 - floor(log10(ratio)), 12) : 3;
    if (!isnan(ratio))
        table_cell(table, "%.*f", decimals, ratio);
    else
        table_cell(table, "-");
    if (field(row, "high"))
        table_cell(table, "%.*f to %.*f", decimals, field_number(row, "low"), decimals,
                   field_number(row, "high"));
    else
        table_cell(table, "-");
    table_cell(table, "%s", words[verdict]);
    add_remarks(table, row);
}

/* A phase has moved if it changed by the threshold, and by a tenth of that in the time of the whole job. */
static void add_phases(Table *table, const json_t *row) {
    double threshold = field_number(row, "threshold"), whole = field_number(row, "old.seconds");
    int shown = 0;
    size_t index;
    json_t *phase;
    json_array_foreach(field(row, "phases"), index, phase) {
        double old = field_number(phase, "old"), new = field_number(phase, "new");
        if (fabs(new - old) < threshold * fmax(old, whole / 10) || shown++ >= PHASES_SHOWN)
            continue;
        table_cell(table, "%s", field_text(row, "name"));
        table_cell(table, "%s", field_text(phase, "name"));
        add_time(table, old);
        add_time(table, new);
        if (isfinite(new / old))
            table_cell(table, "%+.1f%%", 100 * (new / old - 1));
        else
            table_cell(table, "-");
    }
}

/* Most differences hold for every row, so each is listed once. */
static void add_differences(json_t *listed, const json_t *row) {
    size_t index;
    json_t *difference;
    json_array_foreach(field(row, "differences"), index, difference) {
        Short key = hex_text(value_digest(difference));
        if (!json_object_get(listed, key.text))
            json_object_set_new(
                listed, key.text,
                json_pack("{sO sO si}", "difference", difference, "first", field(row, "name"), "rows", 0));
        json_t *rows = field(json_object_get(listed, key.text), "rows");
        json_integer_set(rows, json_integer_value(rows) + 1);
    }
}

void comparison_report_add(ComparisonReport *report, const json_t *row) {
    RowVerdict verdict = row_verdict(row);
    report->rows++;
    report->paired += field(row, "old") && field(row, "new");
    report->counts[verdict]++;
    if (report->style == STYLE_JSON) {
        record_print(row);
        return;
    }
    add_result(&report->results, row, verdict);
    add_differences(report->differences, row);
    if (verdict != ROW_SAME)
        add_phases(&report->phases, row);
}

static Table differences_table(const ComparisonReport *report) {
    Table table = table_new("What differs,Old,New,In");
    const char *key;
    json_t *entry;
    json_object_foreach(report->differences, key, entry) {
        table_cell(&table, "%s", field_text(entry, "difference.what"));
        table_cell(&table, "%s", field_text(entry, "difference.old"));
        table_cell(&table, "%s", field_text(entry, "difference.new"));
        int rows = (int)field_number(entry, "rows");
        if (rows == report->paired)
            table_cell(&table, "all");
        else if (rows == 1)
            table_cell(&table, "%s", field_text(entry, "first"));
        else
            table_cell(&table, "%s and %d more", field_text(entry, "first"), rows - 1);
    }
    return table;
}

/* Prints a table that has rows, and releases any. */
static void print_section(Table *table, Style style) {
    if (json_array_size(table->cells) <= (size_t)table->columns) {
        json_decref(table->cells);
        return;
    }
    (style == STYLE_MARKDOWN ? table_print_markdown : table_print)(table, stdout);
    putchar('\n');
}

static void print_totals(const ComparisonReport *report, double threshold) {
    const char *gap = "";
    for (int verdict = 0; verdict < ROW_VERDICT_COUNT; verdict++)
        if (report->counts[verdict]) {
            printf("%s%d %s", gap, report->counts[verdict], words[verdict]);
            gap = ", ";
        }
    printf(" (threshold %g%%; a run is one process).\n", 100 * threshold);
}

void comparison_report_finish(ComparisonReport *report, double threshold) {
    Table differences = differences_table(report);
    json_decref(report->differences);
    print_section(&report->results, report->style);
    print_section(&report->phases, report->style);
    print_section(&differences, report->style);
    if (report->style != STYLE_JSON && report->rows)
        print_totals(report, threshold);
}
