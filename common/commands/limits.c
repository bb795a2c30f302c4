/* gridmark limits */
#include "harness/limits.h"

#include "commands/request.h"
#include "harness/summary.h"
#include "harness/text.h"
#include "platform/telemetry.h"
#include "records/record.h"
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
    json_t *samples = json_array();
    for (int i = 0; i < limit->sample_count; i++)
        json_array_append_new(samples, json_real(limit->samples[i]));
    Unit unit = unit_of(kind);
    json_object_update_new(record, json_pack("{s:s, s:s, s:f, s:o, s:f, s:{s:f, s:s}, s:o*}", "verification",
                                             "successful", "method", limit->method, "seconds",
                                             limit->amount / limit->rate, "samples", samples, "spread",
                                             spread_of(limit->samples, limit->sample_count), "rate", "value",
                                             limit->rate / unit.scale, "unit", unit.name, "peak",
                                             limit->peak > 0 ? json_real(limit->peak / unit.scale) : NULL));
    return record;
}

static void add_row(Table *table, LimitKind kind, const Limit *limit) {
    Unit unit = unit_of(kind);
    Short spread = {"-"}, share = {"-"};
    if (limit->rate > 0)
        snprintf(spread.text, sizeof spread.text, "%.1f%%",
                 100 * spread_of(limit->samples, limit->sample_count));
    if (limit->peak > 0)
        snprintf(share.text, sizeof share.text, "%.1f%%", 100 * limit->rate / limit->peak);
    table_cell(table, "%s", limit_names[kind]);
    table_cell(table, "%s", limit->rate > 0 ? figure_text(limit->rate / unit.scale).text : "-");
    table_cell(table, "%s", limit->peak > 0 ? figure_text(limit->peak / unit.scale).text : "-");
    table_cell(table, "%s", unit.name);
    table_cell(table, "%s", share.text);
    table_cell(table, "%s", spread.text);
    table_cell(table, "%s", failed(&limit->error) ? limit->error.text : limit->method);
}

static void print_limits(const Device *device, const Limit *limits) {
    if (device->backend == BACKEND_CUDA)
        printf("%s, %d multiprocessors at %d MHz\n\n", device->name, device->units, device->clock_mhz);
    else
        printf("%s, %d thread%s\n\n", device->name, device->threads, device->threads == 1 ? "" : "s");
    Table table = table_new("Limit,>Measured,>Peak,Unit,>Of peak,>Spread,Method");
    for (int i = 0; i < LIMIT_COUNT; i++)
        add_row(&table, order[i], &limits[order[i]]);
    table_print(&table, stdout);
}

static void measure_limits(const Request *request, Error *error) {
    Device device;
    if (!device_open(&device, request->device, error))
        return;
    Limit limits[LIMIT_COUNT];
    for (int i = 0; i < LIMIT_COUNT; i++) {
        LimitKind kind = order[i];
        Telemetry telemetry = telemetry_begin(&device);
        limits[kind] = limit_measure(&device, kind, false);
        json_t *record = limit_record(&device, request->label, kind, &limits[kind]);
        json_object_set_new(record, "telemetry", telemetry_end(&telemetry, 0, 0));
        bool emitted = request_emit(request, record, error);
        json_decref(record);
        if (!emitted)
            return;
    }
    if (!request->json)
        print_limits(&device, limits);
    for (LimitKind kind = 0; kind < LIMIT_COUNT; kind++)
        if (limits[kind].error.code == EXIT_WRONG)
            error_set(error, EXIT_WRONG, "%s", limits[kind].error.text);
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
