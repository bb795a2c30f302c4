#include "records/history.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "platform/device.h"
#include "records/differences.h"
#include "records/fields.h"
#include "records/names.h"
#include "records/steps.h"

enum { NEAR_STEP = 3 };

typedef struct {
    Observations points;
    unsigned details;
} Series;

typedef struct {
    Series *items;
    int count;
} SeriesList;

static int count_settings(Observations sorted) {
    int settings = 0;
    while (take_alike(&sorted, LEVEL_DEVICE).count)
        settings++;
    return settings;
}

static int count_switches(Observations by_date) {
    return count_settings(by_date) - 1;
}

/* Knobs, threads or devices that follow one another, or were tried once and dropped, are one history, with
 * the change named at its step. Those that take turns are histories of their own. `spare` has room for
 * `code`. */
static void add_series(SeriesList *list, Observations code, Observation *spare) {
    size_t bytes = (size_t)code.count * sizeof *spare;
    Observations by_date = {memcpy(spare, code.items, bytes), code.count};
    sort_by_date(by_date);
    const json_t *setup = code.items->setup;
    if (!is_swept(setup) && !field_is(setup, "kind", "survey") &&
        count_switches(by_date) <= count_settings(code)) {
        memcpy(code.items, spare, bytes);
        list->items[list->count++] = (Series){code, 0};
        return;
    }
    for (unsigned details = varying_levels(code); code.count;)
        list->items[list->count++] = (Series){take_alike(&code, LEVEL_DEVICE), details};
}

static int by_order(const void *first, const void *second) {
    int64_t a = ((const Series *)first)->points.items->order,
            b = ((const Series *)second)->points.items->order;
    return (a > b) - (a < b);
}

static bool lists_what(const json_t *differences, const char *what) {
    size_t index;
    json_t *difference;
    json_array_foreach(differences, index, difference)
        if (field_is(difference, "what", what))
            return true;
    return false;
}

/* Noise can misplace a step by a point or two, so what changed close by is named too. */
static json_t *changes_at(Observations points, int before, int after) {
    Observation *items = points.items;
    json_t *changes =
        differences_between((Observations){items + before, 1}, (Observations){items + after, 1});
    json_t *near = differences_between((Observations){items + max64(before + 1 - NEAR_STEP, 0), 1},
                                       (Observations){items + min64(after + NEAR_STEP, points.count) - 1, 1});
    size_t index;
    json_t *change;
    json_array_foreach(near, index, change)
        if (!lists_what(changes, field_text(change, "what")))
            json_array_append(changes, change);
    json_decref(near);
    return changes;
}

static json_t *point_of(const Observation *observation, double level) {
    const char *verification = observation->wrong                                        ? "failed"
                               : isnan(observation->seconds) && isnan(observation->mops) ? "skipped"
                                                                                         : "successful";
    json_t *point = json_pack("{sO* sO sO* sO* ss sb sb}", "date", observation->date, "run", observation->run,
                              "label", field(observation->setup, "label"), "commit",
                              field(observation->setup, "build.commit"), "verification", verification,
                              "throttled", observation->throttled, "shared", observation->shared);
    set_number(point, "seconds", observation->seconds);
    set_number(point, "mops", observation->mops);
    set_number(point, "level", level);
    return point;
}

static json_t *step_of(Observations points, int before, int after, const double levels[2]) {
    json_t *step = json_pack("{si sO*}", "index", after, "date", points.items[after].date);
    set_number(step, "ratio", levels[1] / levels[0]);
    set_number(step, "before", levels[0]);
    set_number(step, "after", levels[1]);
    json_object_set_new(step, "changes", changes_at(points, before, after));
    return step;
}

/* `scratch` has room for two times a point. NULL after an error. */
static json_t *series_object(Series series, double threshold, double *scratch, Error *error) {
    Observations all = series.points;
    double *levels = scratch + all.count;
    int timed = 0;
    for (int i = 0; i < all.count; i++)
        if (!isnan(all.items[i].seconds))
            scratch[timed++] = all.items[i].seconds;
    if (!find_levels(scratch, timed, threshold, levels, error))
        return NULL;

    json_t *points = json_array(), *steps = json_array();
    for (int i = 0, next = 0, last_timed = 0; i < all.count; i++) {
        bool has_time = !isnan(all.items[i].seconds);
        json_array_append_new(points, point_of(&all.items[i], has_time ? levels[next] : NAN));
        if (!has_time)
            continue;
        if (next > 0 && levels[next] != levels[next - 1])
            json_array_append_new(steps, step_of(all, last_timed, i, &levels[next - 1]));
        last_timed = i;
        next++;
    }
    const json_t *latest = all.items[all.count - 1].setup;
    json_t *object = heading_of(latest, series.details);
    json_object_update_new(object, json_pack("{ss ss so so}", "kind", kind_of(latest), "device",
                                             device_of(latest), "points", points, "steps", steps));
    return object;
}

bool history_visit(Observations all, double threshold, RecordVisitor visit, void *context, Error *error) {
    int64_t room = all.count + 1;
    SeriesList list = {host_allocate(room * (int64_t)sizeof(Series), "the histories", error), 0};
    Observation *spare = host_allocate(room * (int64_t)sizeof *spare, "the histories", error);
    double *scratch = host_allocate(2 * room * (int64_t)sizeof *scratch, "the histories", error);
    if (list.items && spare && scratch) {
        while (all.count)
            add_series(&list, take_alike(&all, LEVEL_CODE), spare);
        qsort(list.items, (size_t)list.count, sizeof(Series), by_order);
    }
    for (int i = 0; i < list.count && !failed(error); i++) {
        json_t *series = series_object(list.items[i], threshold, scratch, error);
        if (series)
            visit(series, context);
        json_decref(series);
    }
    free(list.items);
    free(spare);
    free(scratch);
    return !failed(error);
}
