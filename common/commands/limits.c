/* gridmark limits */
#include "harness/limits.h"

#include "commands/request.h"
#include "harness/text.h"
#include "platform/telemetry.h"
#include "records/fields.h"
#include "records/record.h"
#include "records/report.h"
#include "records/table.h"

static const Option limits_options[] = {
    {"record", "FILE", "append a record for each limit"},
    {"label", "TEXT", "name the records"},
    {"json", NULL, "print the records in place of the table"},
    {0},
};

/* The tensor cores come last: they run into the power cap, which unsettles the clock for a while. */
static const LimitKind order[LIMIT_COUNT] = {LIMIT_READ,  LIMIT_COPY,        LIMIT_FP32,       LIMIT_FP64,
                                             LIMIT_LOGIC, LIMIT_TENSOR_FP64, LIMIT_TENSOR_FP16};

typedef struct {
    const char *name;
    double scale;
} Unit;

static Unit unit_of(LimitKind kind) {
    if (kind == LIMIT_READ || kind == LIMIT_COPY)
        return (Unit){"GB/s", 1e9};
    return (Unit){kind == LIMIT_LOGIC ? "Top/s" : "TFLOP/s", 1e12};
}

/* A limit is recorded as a job of one pass, whose size is its bytes or operations, so that compare and
 * history follow it like any other. */
static json_t *limit_record(const Device *device, const char *label, LimitKind kind, const Limit *limit) {
    json_t *record = record_new("limit", label, device);
    json_object_update_new(record, json_pack("{s:s, s:s, s:[I], s:i, s:s}", "benchmark", "limits", "class",
                                             "U", "size", (json_int_t)limit->amount, "steps", 1, "variant",
                                             limit_names[kind]));
    if (failed(&limit->error)) {
        record_unmeasured(record, limit->error.code == EXIT_WRONG ? "failed" : "skipped", limit->error.text);
        return record;
    }
    Unit unit = unit_of(kind);
    record_samples(record, limit->samples, limit->sample_count);
    json_object_update_new(record, json_pack("{s:s, s:s, s:{s:f, s:s}, s:o*}", "verification", "successful",
                                             "method", limit->method, "rate", "value",
                                             limit->rate / unit.scale, "unit", unit.name, "peak",
                                             limit->peak > 0 ? json_real(limit->peak / unit.scale) : NULL));
    return record;
}

static void add_row(Table *table, LimitKind kind, const json_t *record) {
    double rate = field_number(record, "rate.value"), peak = field_number(record, "peak");
    table_cell(table, "%s", limit_names[kind]);
    table_cell(table, "%s", rate > 0 ? figure_text(rate).text : "-");
    table_cell(table, "%s", peak > 0 ? figure_text(peak).text : "-");
    table_cell(table, "%s", unit_of(kind).name);
    table_cell(table, peak > 0 ? "%.1f%%" : "-", 100 * rate / peak);
    table_cell(table, "%s", spread_text(record).text);
    table_cell(table, "%s", field_text(record, rate > 0 ? "method" : "reason"));
}

static void print_limits(const Device *device, const json_t *records) {
    if (device->backend == BACKEND_CUDA)
        printf("%s, %d multiprocessors at %d MHz\n\n", device->name, device->units, device->clock_mhz);
    else
        printf("%s, %d thread%s\n\n", device->name, device->threads, device->threads == 1 ? "" : "s");
    Table table = table_new("Limit,>Measured,>Peak,Unit,>Of peak,>Spread,Method");
    for (size_t i = 0; i < json_array_size(records); i++)
        add_row(&table, order[i], json_array_get(records, i));
    table_print(&table, stdout);
}

static void measure_limits(const Request *request, Error *error) {
    Device device;
    if (!device_open(&device, request->device, error))
        return;
    json_t *records = json_array();
    Error wrong = {0};
    for (int i = 0; i < LIMIT_COUNT && !failed(error); i++) {
        Telemetry telemetry = telemetry_begin(&device);
        Limit limit = limit_measure(&device, order[i], false);
        json_t *record = limit_record(&device, request->label, order[i], &limit);
        json_object_set_new(record, "telemetry", telemetry_end(&telemetry, 0, 0));
        json_array_append_new(records, record);
        request_emit(request, record, error);
        if (limit.error.code == EXIT_WRONG)
            error_set(&wrong, EXIT_WRONG, "%s", limit.error.text);
    }
    if (!request->json && !failed(error))
        print_limits(&device, records);
    if (failed(&wrong))
        *error = wrong;
    json_decref(records);
}

static void limits_main(const Arguments *arguments, Error *error) {
    Request request;
    if (request_parse(arguments, &request, error))
        measure_limits(&request, error);
    request_release(&request);
}

const Command limits_command = {
    .name = "limits",
    .summary = "Measure the ceilings of memory, floating point and logic.",
    .example = "limits --record limits.jsonl",
    .options = {device_options, limits_options},
    .main = limits_main,
};
