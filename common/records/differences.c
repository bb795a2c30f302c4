#include "records/differences.h"

#include <math.h>
#include <string.h>

#include "harness/summary.h"
#include "harness/text.h"
#include "records/fields.h"

enum { VALUES_SHOWN = 3, VALUE_TEXT = 1024 };

#define ABSENT "-"
#define LEAST_CLOCK_CHANGE 0.02

/* A key of the setup, or of one of its parts. */
typedef struct {
    const char *part, *key;
} Place;

static json_t *value_at(const json_t *setup, Place place) {
    return json_object_get(place.part ? json_object_get(setup, place.part) : setup, place.key);
}

static bool same_value(const json_t *a, const json_t *b) {
    return a == b || json_equal(a, b);
}

/* A side's distinct values. One more than is shown stands for all the rest. */
typedef struct {
    const json_t *values[VALUES_SHOWN + 1];
    int count;
} Values;

static bool holds(const Values *values, const json_t *value) {
    for (int i = 0; i < values->count; i++)
        if (same_value(values->values[i], value))
            return true;
    return false;
}

static Values values_at(Observations side, Place place) {
    Values values = {0};
    for (int i = 0; i < side.count && values.count <= VALUES_SHOWN; i++) {
        if (i > 0 && side.items[i].setup == side.items[i - 1].setup)
            continue;
        const json_t *value = value_at(side.items[i].setup, place);
        if (!holds(&values, value))
            values.values[values.count++] = value;
    }
    return values;
}

static json_t *values_text(const Values *values) {
    char text[VALUE_TEXT] = "";
    for (int i = 0; i < values->count && i < VALUES_SHOWN; i++) {
        append(text, sizeof text, "%s", i ? " or " : "");
        size_t length = strlen(text);
        append_value(text, sizeof text, values->values[i]);
        append(text, sizeof text, "%s", text[length] ? "" : ABSENT);
    }
    append(text, sizeof text, "%s", values->count > VALUES_SHOWN ? " or others" : "");
    return cut_string(text);
}

typedef struct {
    Observations old, new;
    bool across_tools; /* a log against records: what only one of them can tell is no difference */
    json_t *found;
} Search;

static void add_difference(Search *search, json_t *what, json_t *old, json_t *new) {
    json_array_append_new(search->found, json_pack("{so so so}", "what", what, "old", old, "new", new));
}

static void compare_place(Search *search, Place place) {
    Values old = values_at(search->old, place), new = values_at(search->new, place);
    bool same = old.count == new.count;
    for (int i = 0; i < old.count && same; i++)
        same = holds(&new, old.values[i]);
    if (same || (search->across_tools && (holds(&old, NULL) || holds(&new, NULL))))
        return;
    const char *prefix = !place.part                        ? ""
                         : strcmp(place.part, "knobs") == 0 ? "knob "
                         : strcmp(place.key, "date") == 0   ? "build "
                                                            : "";
    add_difference(search, json_sprintf("%s%s", prefix, place.key), values_text(&old), values_text(&new));
}

/* Every key that either side has in this part, so that those of a later release are compared too. */
static void compare_part(Search *search, const char *part) {
    const Observations sides[] = {search->old, search->new};
    json_t *keys = json_object(), *last = NULL, *value;
    int changes = 0;
    for (int side = 0; side < 2; side++)
        for (int i = 0; i < sides[side].count; i++) {
            json_t *object = json_object_get(sides[side].items[i].setup, part);
            if (object != last || (side == 0 && i == 0)) {
                json_object_update_missing(keys, object);
                changes++;
            }
            last = object;
        }
    const char *key;
    if (changes > 1)
        json_object_foreach(keys, key, value)
            compare_place(search, (Place){part, key});
    json_decref(keys);
}

static double mean_clock(Observations side) {
    double sum = 0, count = 0;
    for (int i = 0; i < side.count; i++)
        if (side.items[i].clock_mhz > 0) {
            sum += side.items[i].clock_mhz;
            count++;
        }
    return count > 0 ? sum / count : NAN;
}

static const json_t *first_sections(Observations side) {
    for (int i = 0; i < side.count; i++)
        if (json_object_size(side.items[i].sections))
            return side.items[i].sections;
    return NULL;
}

json_t *differences_between(Observations old, Observations new) {
    static const char *const keys[] = {"precision", "ranks", "threads", "method", "label"};
    Search search = {old, new, is_logged(old.items->setup) != is_logged(new.items->setup), json_array()};
    compare_part(&search, "machine");
    compare_part(&search, "build");
    compare_part(&search, "knobs");
    for (int i = 0; i < COUNT_OF(keys); i++)
        compare_place(&search, (Place){NULL, keys[i]});

    double old_clock = mean_clock(old), new_clock = mean_clock(new);
    if (fabs(new_clock / old_clock - 1) > LEAST_CLOCK_CHANGE)
        add_difference(&search, json_string("clock under load"), json_sprintf("%.0f MHz", old_clock),
                       json_sprintf("%.0f MHz", new_clock));
    bool old_timers = first_sections(old), new_timers = first_sections(new);
    if (old_timers != new_timers && !search.across_tools)
        add_difference(&search, json_string("section timers"), json_string(old_timers ? "on" : "off"),
                       json_string(new_timers ? "on" : "off"));
    return search.found;
}

void append_difference(char *text, size_t size, const json_t *difference) {
    append(text, size, "%s: %s -> %s", field_text(difference, "what"), field_text(difference, "old"),
           field_text(difference, "new"));
}

/* ---- Phases ---- */

static double phase_seconds(Observations side, const char *name, double *scratch) {
    int count = 0;
    for (int i = 0; i < side.count; i++) {
        const json_t *seconds = json_object_get(side.items[i].sections, name);
        if (json_is_number(seconds) && !side.items[i].wrong)
            scratch[count++] = json_number_value(seconds);
    }
    return median_of(scratch, count);
}

static double movement(const json_t *phase) {
    return fabs(json_number_value(field(phase, "new")) - json_number_value(field(phase, "old")));
}

json_t *phases_between(Observations old, Observations new, double *scratch) {
    json_t *phases = json_array(), *value;
    if (!first_sections(old) || !first_sections(new))
        return phases;
    json_t *names = json_copy((json_t *)first_sections(old));
    json_object_update_missing(names, (json_t *)first_sections(new));
    const char *name;
    json_object_foreach(names, name, value) {
        json_t *phase = json_pack("{ss}", "name", name);
        set_number(phase, "old", phase_seconds(old, name, scratch));
        set_number(phase, "new", phase_seconds(new, name, scratch));
        size_t place = json_array_size(phases);
        while (place > 0 && movement(json_array_get(phases, place - 1)) < movement(phase))
            place--;
        json_array_insert_new(phases, place, phase);
    }
    json_decref(names);
    return phases;
}
