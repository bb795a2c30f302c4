#include "records/names.h"

#include "harness/text.h"
#include "records/fields.h"

unsigned varying_levels(Observations observations) {
    unsigned levels = 0;
    for (int i = 1; i < observations.count; i++)
        for (int level = 0; level < LEVEL_COUNT; level++)
            levels |= (unsigned)(observations.items[i].keys[level] != observations.items[0].keys[level])
                      << level;
    return levels;
}

static void add_field(Name *name, const json_t *setup, const char *prefix, const char *path) {
    char value[sizeof name->text] = "";
    append_value(value, sizeof value, field(setup, path));
    if (*value)
        append(name->text, sizeof name->text, " %s%s", prefix, value);
}

static void add_job(Name *name, const json_t *setup) {
    add_field(name, setup, "", "class");
    if (field_is(setup, "class", "U") || is_shortened(setup)) {
        add_field(name, setup, "", "size");
        add_field(name, setup, "steps=", "steps");
        add_field(name, setup, "dt=", "dt");
        add_field(name, setup, "input=", "input");
    }
    add_field(name, setup, "", "precision");
    if (is_shortened(setup))
        append(name->text, sizeof name->text, " shortened");
}

Name name_of(const json_t *setup, unsigned details) {
    Name name = {""};
    append(name.text, sizeof name.text, "%s", field_text(setup, "benchmark"));
    add_job(&name, setup);
    if (is_logged(setup)) {
        append(name.text, sizeof name.text, " log");
    } else {
        add_field(&name, setup, "", "backend");
        add_field(&name, setup, "", "variant");
    }
    if (is_swept(setup))
        append(name.text, sizeof name.text, " sweep");
    if (ranks_of(setup) > 1)
        add_field(&name, setup, "ranks=", "ranks");
    if (is_swept(setup) || details & 1U << LEVEL_KNOBS)
        add_field(&name, setup, "", "knobs");
    if (details & 1U << LEVEL_THREADS)
        add_field(&name, setup, "threads=", "threads");
    if (field_is(setup, "kind", "survey")) {
        add_field(&name, setup, "on ", "machine.host");
        add_field(&name, setup, "", "machine.gpu_uuid");
    } else if (details & 1U << LEVEL_DEVICE && *device_of(setup)) {
        append(name.text, sizeof name.text, " on %s", device_of(setup));
    }
    return name;
}

json_t *heading_of(const json_t *setup, unsigned details) {
    return json_pack("{so sO sO sO sO}", "name", cut_string(name_of(setup, details).text), "benchmark",
                     field(setup, "benchmark"), "class", field(setup, "class"), "backend",
                     field(setup, "backend"), "variant", field(setup, "variant"));
}
