#include "records/report.h"

#include <math.h>
#include <string.h>

#include "harness/job.h"
#include "harness/text.h"
#include "platform/topology.h"
#include "records/fields.h"
#include "records/record.h"
#include "records/table.h"

Short rate_text(const json_t *record) {
    const json_t *rate = json_object_get(record, "rate");
    Short text = rate ? figure_text(field_number(rate, "value")) : (Short){"-"};
    if (rate)
        append(text.text, sizeof text.text, " %s", field_text(rate, "unit"));
    return text;
}

Short spread_text(const json_t *record) {
    Short text = {"-"};
    if (json_object_get(record, "spread"))
        snprintf(text.text, sizeof text.text, "%.1f%%", 100 * field_number(record, "spread"));
    return text;
}

/* Never an exponent, and at least `digits` significant digits however small the value. */
static void print_real(const char *label, double value, int decimals, int digits) {
    if (value > 0)
        decimals = (int)max64(decimals, digits - 1 - (int)floor(log10(value)));
    printf(" %-16s= %24.*f\n", label, decimals, value);
}

static void print_text(const char *label, const char *text) {
    printf(" %-16s= %24s\n", label, text);
}

static void print_whole(const char *label, int64_t value) {
    printf(" %-16s= %24ld\n", label, value);
}

static void print_npb_block(const Measurement *measurement, const json_t *record) {
    const Job *job = measurement->plan.job;
    const Benchmark *benchmark = job->benchmark;
    int64_t workers = job->ranks > 1 ? job->ranks : (int64_t)field_number(record, "threads");
    char size[96] = "";
    for (int axis = 0; axis < benchmark->axes; axis++)
        append(size, sizeof size, "%s%4ld", axis ? "x" : "", job->size[axis]);
    printf("\n %s Benchmark Completed.\n", benchmark->title);
    print_text("Class", field_text(record, "class"));
    print_text("Size", size);
    print_whole("Iterations", job->steps);
    print_real("Time in seconds", measurement->seconds, 6, 4);
    print_whole(job->ranks > 1 ? "Total processes" : "Total threads", workers);
    print_whole(job->ranks > 1 ? "Active processes" : "Avail threads", workers);
    double mops = field_number(record, "mops");
    if (mops > 0) {
        print_real("Mop/s total", mops, 2, 3);
        print_real(job->ranks > 1 ? "Mop/s/process" : "Mop/s/thread", mops / (double)workers, 2, 3);
    }
    print_text("Operation type", benchmark->operation_type);
    print_text("Verification", measurement->verdict.correct ? "SUCCESSFUL" : "UNSUCCESSFUL");
    print_text("Version", gridmark_version);
    print_text("Compile date", field_text(record, "build.date"));
}

static void print_own(const char *label, const char *text) {
    if (*text)
        printf(" %-17s %s\n", label, text);
}

static void print_device(const Device *device, const json_t *record) {
    char line[8 * MAX_THREADS] = "";
    append(line, sizeof line, "%s, %s", backend_names[device->backend], device->name);
    if (*device->why.text)
        append(line, sizeof line, " (%s)", device->why.text);
    print_own("Device:", line);
    snprintf(line, sizeof line, "%s%s", field_text(record, "machine.binding"),
             field_number(record, "ranks") > 1 ? " (rank 0)" : "");
    print_own("Host processors:", line);
}

static void print_launches(const Plan *plan) {
    for (const Launch *launch = plan->launches; launch < plan->launches + plan->launch_count; launch++) {
        char line[256] = "";
        append(line, sizeof line, "%s, grid %s, block %s", launch->name, shape_text(launch->grid).text,
               shape_text(launch->block).text);
        if (launch->registers)
            append(line, sizeof line, ", %d registers", launch->registers);
        print_own(launch == plan->launches ? "Launches:" : "", line);
    }
}

static void print_sections(const SectionTimes *sections) {
    double total = 0;
    for (int i = 0; i < sections->count; i++)
        total += sections->seconds[i];
    if (sections->count > 0)
        printf("\n  SECTION   Time (secs)\n");
    for (int i = 0; i < sections->count; i++)
        printf("  %-26s:%13.6f  (%6.2f%%)\n", sections->names[i], sections->seconds[i],
               total > 0 ? 100 * sections->seconds[i] / total : 0);
}

static void print_telemetry(const json_t *telemetry) {
    char line[256] = "";
    if (field(telemetry, "clock_mhz"))
        append(line, sizeof line, "%.0f MHz, %.0f C", field_number(telemetry, "clock_mhz"),
               field_number(telemetry, "temperature_c"));
    if (field(telemetry, "joules"))
        append(line, sizeof line, ", %.0f W, %s J a job", field_number(telemetry, "watts"),
               figure_text(field_number(telemetry, "joules")).text);
    if (json_array_size(field(telemetry, "throttle")) > 0)
        append(line, sizeof line, "; throttled by %s",
               json_string_value(json_array_get(field(telemetry, "throttle"), 0)));
    if (field_number(telemetry, "other_processes") > 0)
        append(line, sizeof line, "; shared with other processes");
    print_own("GPU state:", line);
}

static Short limit_text(const json_t *record) {
    const json_t *limit = json_object_get(record, "limit");
    Short text = {""};
    if (limit)
        snprintf(text.text, sizeof text.text, "%.0f%% of %s", 100 * field_number(limit, "share"),
                 field_text(limit, "name"));
    return text;
}

void report_print(const Measurement *measurement, const json_t *record) {
    const Verdict *verdict = &measurement->verdict;
    const Plan *plan = &measurement->plan;
    char line[1024] = "";
    if (*verdict->preface)
        printf("\n%s", verdict->preface);
    print_npb_block(measurement, record);
    putchar('\n');
    print_device(plan->device, record);
    append(line, sizeof line, "%s%s%s", plan->variant->name, plan->job->precision ? ", " : "",
           precision_names[plan->job->precision]);
    print_own("Variant:", line);
    print_own("Method:", measurement->method);
    print_own("Tuned by:", field_text(record, "tuned"));
    *line = '\0';
    append_value(line, sizeof line, field(record, "knobs"));
    print_own("Knobs:", line);
    print_launches(plan);
    print_own("Input digest:", field_text(record, "input"));
    print_own("Checked against:", verdict->against);
    print_own("Result:", verdict->remark);
    if (!verdict->correct) {
        print_own("Wrong answer:", verdict->why);
        return;
    }
    print_own("Rate:",
              json_object_get(record, "rate") ? rate_text(record).text : "none is defined at this size");
    print_own("Share of limit:", limit_text(record).text);
    snprintf(line, sizeof line, "median of %d, spread %s", measurement->sample_count,
             spread_text(record).text);
    print_own("Samples:", measurement->sample_count > 1 ? line : "1");
    snprintf(line, sizeof line, "%s to make the input and copy it in",
             seconds_text(measurement->input_seconds).text);
    print_own("Off the clock:", line);
    print_telemetry(measurement->telemetry);
    print_sections(&measurement->sections);
}

void report_summary(const json_t *records) {
    Table table = table_new("benchmark,class,>time,>rate,>spread,share of limit,verdict,back end,variant");
    size_t index;
    const json_t *record;
    json_array_foreach(records, index, record) {
        const char *verification = field_text(record, "verification");
        bool right = strcmp(verification, "successful") == 0;
        table_cell(&table, "%s", field_text(record, "benchmark"));
        table_cell(&table, "%s", field_text(record, "class"));
        table_cell(&table, "%s", right ? seconds_text(field_number(record, "seconds")).text : "-");
        table_cell(&table, "%s", rate_text(record).text);
        table_cell(&table, "%s", spread_text(record).text);
        table_cell(&table, "%s", *limit_text(record).text ? limit_text(record).text : "-");
        table_cell(&table, "%s",
                   right                                 ? "verified"
                   : strcmp(verification, "failed") == 0 ? "WRONG"
                                                         : "NOT RUN");
        table_cell(&table, "%s", field_text(record, "backend"));
        table_cell(&table, "%s%s", field_text(record, "variant"),
                   *field_text(record, "tuned") ? ", knobs from file" : "");
    }
    putchar('\n');
    table_print(&table, stdout);
}
