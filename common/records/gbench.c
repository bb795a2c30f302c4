/* Google Benchmark's JSON: a configuration is a benchmark, and a process is one of its repetitions. The
 * format's readers take a failed run for a time of 0, so runs without a time are left out. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "records/export.h"
#include "records/fields.h"
#include "records/pairing.h"
#include "records/record.h"

#define NANOSECONDS 1e9

static json_int_t whole_or(const json_t *setup, const char *path, json_int_t otherwise) {
    const json_t *value = field(setup, path);
    return json_is_integer(value) ? json_integer_value(value) : otherwise;
}

/* Records say nothing of caches, but Bencher needs the key. */
static json_t *context_of(const Observation *first) {
    const json_t *setup = first ? first->setup : NULL;
    const char *date = first ? json_string_value(first->date) : NULL;
    return json_pack("{ss ss ss sI si sb s[] s[] ss si ss}", "date", date ? date : "", "host_name",
                     field_text(setup, "machine.host"), "executable", "gridmark", "num_cpus",
                     whole_or(setup, "machine.cores", 0), "mhz_per_cpu", 0, "cpu_scaling_enabled", false,
                     "caches", "load_avg", "library_build_type", "release", "json_schema_version", 1,
                     "device", device_of(setup));
}

static int count_timed(Observations runs) {
    int timed = 0;
    for (int i = 0; i < runs.count; i++)
        timed += !isnan(runs.items[i].seconds);
    return timed;
}

/* Returns how many rows it printed; `printed` came before them. */
static int print_repetitions(const Pair *configuration, int family, int printed) {
    Observations runs = configuration->old;
    Name name = name_of(runs.items->setup, configuration->details);
    for (char *blank = name.text; (blank = strchr(blank, ' '));)
        *blank = '/';
    json_t *title = cut_string(name.text);
    int repetitions = count_timed(runs), index = 0;
    for (const Observation *run = runs.items; run < runs.items + runs.count; run++) {
        if (isnan(run->seconds))
            continue;
        json_t *row =
            json_pack("{sO si si sO ss si si sI si}", "name", title, "family_index", family,
                      "per_family_instance_index", 0, "run_name", title, "run_type", "iteration",
                      "repetitions", repetitions, "repetition_index", index, "threads",
                      whole_or(run->setup, "threads", 1), "iterations", run->samples ? run->samples : 1);
        set_number(row, "real_time", run->seconds * NANOSECONDS);
        set_number(row, "cpu_time", run->seconds * NANOSECONDS);
        json_object_set_new(row, "time_unit", json_string("ns"));
        set_number(row, "mops", run->mops);
        if (*field_text(run->setup, "label"))
            json_object_set(row, "label", field(run->setup, "label"));
        fputs(printed + index++ ? "," : "", stdout);
        record_print(row);
        json_decref(row);
    }
    json_decref(title);
    return index;
}

bool export_gbench(Selection selection, Error *error) {
    Evidence evidence;
    Pairs configurations = {0};
    if (evidence_read(&evidence, selection, error) &&
        pair_up(evidence.all, (Observations){0}, false, &configurations, error)) {
        json_t *context = context_of(configurations.count ? configurations.items->old.items : NULL);
        fputs("{\"context\":", stdout);
        record_print(context);
        json_decref(context);
        puts(",\"benchmarks\":[");
        int printed = 0;
        for (int i = 0; i < configurations.count; i++)
            printed += print_repetitions(&configurations.items[i], i, printed);
        puts("]}");
        if (printed < evidence.all.count)
            notice("left out %d of %d runs, which failed or have no time", evidence.all.count - printed,
                   evidence.all.count);
    }
    free(configurations.items);
    evidence_release(&evidence);
    return !failed(error);
}
