#include "records/survey_table.h"

#include <math.h>

#include "harness/text.h"
#include "records/fields.h"
#include "records/table.h"

static Name unit_of(const json_t *row) {
    Name unit = {""};
    append(unit.text, sizeof unit.text, "%s", field_text(row, "machine.gpu_uuid"));
    if (!*unit.text)
        append(unit.text, sizeof unit.text, "rank %.0f", field_number(row, "rank"));
    return unit;
}

Name survey_place(const json_t *row) {
    Name place = {""};
    append(place.text, sizeof place.text, "%s %s", field_text(row, "machine.host"), unit_of(row).text);
    return place;
}

Name survey_finding(const json_t *row) {
    Name finding = {""};
    double ratio = field_number(row, "ratio");
    if (field_is(row, "status", "outlier"))
        append(finding.text, sizeof finding.text, "outlier: %.1f%% %s time than the median",
               100 * fabs(ratio - 1), ratio > 1 ? "more" : "less");
    else if (field_is(row, "status", "fine"))
        append(finding.text, sizeof finding.text, "%s",
               field_number(row, "like_devices") > 1 ? "fine" : "verified; no like device");
    else
        append(finding.text, sizeof finding.text, "%s: %s",
               field_is(row, "status", "wrong") ? "wrong answer" : "could not run",
               field_text(row, "reason"));
    return finding;
}

static void add_percent(Table *table, double share) {
    if (isnan(share))
        table_cell(table, "-");
    else
        table_cell(table, "%+.1f%%", 100 * share);
}

static void add_row(Table *table, const json_t *row, bool burn_in) {
    double seconds = verified_seconds(row);
    table_cell(table, "%s %s", field_text(row, "benchmark"), field_text(row, "class"));
    table_cell(table, "%s", survey_model(row).text);
    table_cell(table, "%s", field_text(row, "machine.host"));
    table_cell(table, "%s", unit_of(row).text);
    table_cell(table, "%s", isnan(seconds) ? "-" : seconds_text(seconds).text);
    add_percent(table, field_number(row, "ratio") - 1);
    if (burn_in) {
        table_cell(table, "%.0f", field_number(row, "rounds"));
        add_percent(table, field_number(row, "drift"));
    }
    Name finding = survey_finding(row);
    if (field_number(row, "throttled_rounds") > 0)
        append(finding.text, sizeof finding.text, "; throttled%s", is_throttled(row) ? " by " : " earlier");
    append_value(finding.text, sizeof finding.text, field(row, "telemetry.throttle"));
    if (field_number(row, "telemetry.other_processes") > 0)
        append(finding.text, sizeof finding.text, "; shared");
    table_cell(table, "%s", finding.text);
}

void survey_print(const json_t *rows) {
    bool burn_in = false;
    size_t index;
    json_t *row;
    json_array_foreach(rows, index, row)
        burn_in |= field_number(row, "rounds") > 1;
    Table table = table_new(burn_in ? "Job,Model,Host,Device,>Time,>To median,>Rounds,>Drift,Finding"
                                    : "Job,Model,Host,Device,>Time,>To median,Finding");
    json_array_foreach(rows, index, row)
        add_row(&table, row, burn_in);
    table_print(&table, stdout);
}
