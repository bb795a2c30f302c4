/* gridmark list */
#include "commands/request.h"
#include "harness/plan.h"
#include "harness/text.h"
#include "records/table.h"

/* The plan that a class gets with no knobs set. */
static bool default_plan(Plan *plan, Job *job, const Variant *variant, const Device *device,
                         const Class *entry) {
    Error ignored = {0};
    JobSpec spec = {.class_name = (char[]){entry->name, '\0'}};
    return variant->backend == device->backend && job_outline(job, job->benchmark, &spec, &ignored) &&
           plan_make(plan, job, device, variant, &(Settings){0}, &ignored);
}

static void print_classes(const Benchmark *benchmark, const Device *device) {
    char headings[256] = "  class,size,>steps";
    append(headings, sizeof headings, "%s", benchmark->has_dt ? ",>dt" : "");
    for (const Variant *const *variant = benchmark->variants; *variant; variant++)
        if ((*variant)->backend == device->backend)
            append(headings, sizeof headings, ",>memory: %s", (*variant)->name);
    Table table = table_new(headings);
    for (const Class *entry = benchmark->classes; entry->name; entry++) {
        table_cell(&table, "  %c", entry->name);
        table_cell(&table, "%s", extents_text(entry->size, benchmark->axes).text);
        table_cell(&table, "%ld", entry->steps);
        if (benchmark->has_dt)
            table_cell(&table, "%g", entry->dt);
        for (const Variant *const *variant = benchmark->variants; *variant; variant++) {
            Plan plan;
            Job job = {.benchmark = benchmark};
            if ((*variant)->backend == device->backend)
                table_cell(&table, "%s",
                           default_plan(&plan, &job, *variant, device, entry)
                               ? bytes_text(plan_bytes(&plan)).text
                               : "-");
        }
    }
    table_print(&table, stdout);
}

static void print_variant(const Benchmark *benchmark, const Variant *variant, const Device *device,
                          const Class *entry) {
    printf("\n  %s on %s: %s\n", variant->name, backend_names[variant->backend], variant->summary);
    if (!knob_count(variant->knobs))
        return;
    Plan plan;
    Job job = {.benchmark = benchmark};
    bool planned = default_plan(&plan, &job, variant, device, entry);
    Short headings = {""};
    append(headings.text, sizeof headings.text, "    knob,default at %c,meaning,a sweep tries", entry->name);
    Table table = table_new(headings.text);
    for (int i = 0; i < knob_count(variant->knobs); i++) {
        char preset[KNOB_TEXT] = "-";
        if (planned && plan.used.given[i])
            knob_format(&variant->knobs[i], plan.used.values[i], preset);
        table_cell(&table, "    %s", variant->knobs[i].name);
        table_cell(&table, "%s", preset);
        table_cell(&table, "%s", variant->knobs[i].help);
        table_cell(&table, "%s", variant->knobs[i].values);
    }
    table_print(&table, stdout);
}

static void print_benchmark(const Benchmark *benchmark, const Device *device, const char *class_name,
                            Error *error) {
    Job job;
    if (!job_outline(&job, benchmark, &(JobSpec){.class_name = class_name}, error))
        return;
    printf("\n%s: %s\n\n", benchmark->name, benchmark->summary);
    print_classes(benchmark, device);
    for (const Variant *const *variant = benchmark->variants; *variant; variant++)
        print_variant(benchmark, *variant, device, &(Class){.name = job.class_name});
}

static void list_main(const Arguments *arguments, Error *error) {
    Request request;
    Device device;
    if (request_parse(arguments, &request, error) && device_open(&device, request.device, error)) {
        printf("Memory and defaults are for the %s back end on this %s.\n", backend_names[device.backend],
               device.name);
        for (int i = 0; i < request.benchmark_count; i++)
            print_benchmark(request.benchmarks[i], &device, request.spec.class_name, error);
    }
    request_release(&request);
}

static const Option list_options[] = {{"class", "CLASS", "the class whose default knobs to show"}, {0}};

const Command list_command = {
    .name = "list",
    .operands = "[BENCH...]",
    .summary = "List the benchmarks with their classes, memory, variants and knobs.",
    .example = "list life --class B",
    .options = {list_options, device_options},
    .main = list_main,
};
