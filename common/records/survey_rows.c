#include "records/survey_rows.h"

#include <math.h>
#include <stdlib.h>

#include "harness/summary.h"
#include "harness/text.h"
#include "platform/device.h"
#include "records/fields.h"
#include "records/outliers.h"

enum { ROUNDS_FOR_DRIFT = 3 };

/* ---- One device ---- */

void survey_row_add(json_t **row, json_t *record) {
    json_t *earlier = *row, *times = earlier ? json_incref(field(earlier, "rounds")) : json_array();
    if (!isnan(verified_seconds(record)))
        json_array_append(times, field(record, "seconds"));
    *row = json_copy(record);
    json_object_set_new(*row, "rounds", times);
    json_int_t throttled = json_integer_value(field(earlier, "throttled_rounds")) + is_throttled(record);
    json_object_set_new(*row, "throttled_rounds", json_integer(throttled));
    json_decref(earlier);
}

static void scale(json_t *number, double factor) {
    json_real_set(number, json_number_value(number) * factor);
}

void survey_row_finish(json_t *row, int rank) {
    json_t *times = field(row, "rounds");
    size_t rounds = json_array_size(times), third = (rounds + 2) / 3;
    if (rounds > 1 && !isnan(verified_seconds(row))) {
        double late = median_in(times, rounds - third, third), gain = verified_seconds(row) / late;
        scale(field(row, "mops"), gain);
        scale(field(row, "rate.value"), gain);
        set_number(row, "seconds", late);
        if (rounds >= ROUNDS_FOR_DRIFT)
            set_number(row, "drift", late / median_in(times, 0, third) - 1);
        json_object_del(row, "samples");
    }
    json_object_del(row, "round");
    json_object_set_new(row, "rounds", json_integer((json_int_t)rounds));
    json_object_set_new(row, "rank", json_integer(rank));
}

/* ---- Like devices ---- */

Name survey_model(const json_t *row) {
    Name kind = {""};
    append(kind.text, sizeof kind.text, "%s", device_of(row));
    if (field_is(row, "backend", "cpu") && field_number(row, "threads") > 0)
        append(kind.text, sizeof kind.text, " x%.0f", field_number(row, "threads"));
    return kind;
}

typedef struct {
    json_t *row;
    size_t index;
    double seconds; /* infinite for a row without a time */
} Entry;

static int fastest_first(const void *first, const void *second) {
    const Entry *a = first, *b = second;
    if (a->seconds != b->seconds)
        return a->seconds < b->seconds ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

typedef struct {
    json_t *ranked;
    int64_t rows;
    double threshold;
    Entry *entries;
    double *seconds, *spreads;
} Ranking;

static const char *status_of(const Entry *entry, Band band) {
    if (isinf(entry->seconds))
        return field_is(entry->row, "verification", "failed") ? "wrong" : "failed";
    return entry->seconds > band.high || entry->seconds < band.low ? "outlier" : "fine";
}

static void rank_group(const Ranking *ranking, const json_t *group) {
    int timed = 0;
    size_t index, count = json_array_size(group);
    json_t *row;
    json_array_foreach(group, index, row) {
        double seconds = verified_seconds(row);
        ranking->entries[index] = (Entry){row, index, isnan(seconds) ? INFINITY : seconds};
        if (!isnan(seconds)) {
            ranking->spreads[timed] = json_number_value(field(row, "spread"));
            ranking->seconds[timed++] = seconds;
        }
    }
    Band band = {0};
    if (timed)
        band = ordinary_band(ranking->seconds, timed, median_of(ranking->spreads, timed), ranking->threshold,
                             ranking->rows);
    qsort(ranking->entries, count, sizeof(Entry), fastest_first);
    for (const Entry *entry = ranking->entries; entry < ranking->entries + count; entry++) {
        json_object_set_new(entry->row, "status", json_string(status_of(entry, band)));
        json_object_set_new(entry->row, "like_devices", json_integer(timed));
        set_number(entry->row, "ratio", entry->seconds / band.centre);
        json_array_append(ranking->ranked, entry->row);
    }
}

bool survey_rank(json_t *rows, double threshold, Error *error) {
    int64_t count = (int64_t)json_array_size(rows);
    Ranking ranking = {rows,
                       count,
                       threshold,
                       host_allocate(count * (int64_t)sizeof(Entry), "a survey", error),
                       host_allocate(count * (int64_t)sizeof(double), "a survey", error),
                       host_allocate(count * (int64_t)sizeof(double), "a survey", error)};
    if (ranking.entries && ranking.seconds && ranking.spreads) {
        json_t *jobs = json_object(), *row, *kinds, *group;
        size_t index;
        json_array_foreach(rows, index, row) {
            kinds = member_of(jobs, field_text(row, "benchmark"), json_object);
            json_array_append(member_of(kinds, survey_model(row).text, json_array), row);
        }
        json_array_clear(rows);
        const char *job, *kind;
        json_object_foreach(jobs, job, kinds)
            json_object_foreach(kinds, kind, group)
                rank_group(&ranking, group);
        json_decref(jobs);
    }
    free(ranking.entries);
    free(ranking.seconds);
    free(ranking.spreads);
    return !failed(error);
}
