#include "records/comparison.h"

#include <math.h>

#include "harness/text.h"
#include "records/differences.h"
#include "records/fields.h"

#define VERDICT_NAMES "slower,faster,same,inconclusive,failed,missing-old,missing-new"

RowVerdict row_verdict(const json_t *row) {
    return (RowVerdict)list_find(VERDICT_NAMES, field_text(row, "verdict"));
}

typedef struct {
    int timed, rated, measured, wrong, throttled, shared;
    const char *reason; /* why one has no time */
} Tally;

static Tally tally_of(Observations side) {
    Tally tally = {0};
    for (int i = 0; i < side.count; i++) {
        const Observation *each = &side.items[i];
        bool measured = !isnan(each->seconds) || !isnan(each->mops);
        tally.timed += !isnan(each->seconds);
        tally.rated += !isnan(each->mops);
        tally.measured += measured;
        tally.wrong += each->wrong;
        tally.throttled += each->throttled;
        tally.shared += each->shared;
        if (!measured && json_is_string(each->reason))
            tally.reason = json_string_value(each->reason);
    }
    return tally;
}

bool is_testable(const Pair *pair) {
    return tally_of(pair->old).measured && tally_of(pair->new).measured;
}

/* A log gives hundredths of a second, which may be one digit; its Mop/s has several. */
static bool goes_by_rate(const Pair *pair, Tally old, Tally new) {
    if (!old.rated || !new.rated)
        return false;
    return is_logged(pair->old.items->setup) || is_logged(pair->new.items->setup) || !old.timed || !new.timed;
}

static double log_time(const Observation *observation, bool by_rate) {
    return by_rate ? -log(observation->mops) : log(observation->seconds);
}

static Estimate estimate_side(Observations side, bool by_rate, double *scratch) {
    int count = 0;
    for (int i = 0; i < side.count; i++) {
        double value = log_time(&side.items[i], by_rate);
        if (!isnan(value))
            scratch[count++] = value;
    }
    return estimate_of(scratch, count);
}

/* Processes that ran in pairs met the same load, which cancels in each pair's ratio. The ratios then stand as
 * the new side, against an old one that is exactly 1. */
static void estimate_in_pairs(const Pair *pair, bool by_rate, double *scratch, Estimate *old, Estimate *new) {
    int count = pair->old.count;
    if (pair->new.count != count || old->count != count || new->count != count)
        return;
    for (int i = 0; i < count; i++)
        scratch[i] = log_time(&pair->new.items[i], by_rate) - log_time(&pair->old.items[i], by_rate);
    *old = (Estimate){.count = count, .kept = count};
    *new = estimate_of(scratch, count);
}

static void add_side(json_t *row, const char *key, Observations side, Tally tally, double *scratch) {
    if (!side.count)
        return;
    json_t *summary =
        json_pack("{si si si si ss}", "processes", tally.measured, "failed", tally.wrong, "throttled",
                  tally.throttled, "shared", tally.shared, "device", device_of(side.items->setup));
    set_number(summary, "seconds", exp(estimate_side(side, false, scratch).centre));
    set_number(summary, "mops", exp(-estimate_side(side, true, scratch).centre));
    json_object_set_new(row, key, summary);
}

static void add_notes(json_t *notes, const char *name, Observations side, Tally tally) {
    const struct {
        int count;
        const char *what;
    } counts[] = {{tally.wrong, "failed verification"},
                  {side.count - tally.measured - tally.wrong, "gave no time"},
                  {tally.throttled, "ran throttled"},
                  {tally.shared, "shared the GPU"}};
    for (int i = 0; i < COUNT_OF(counts); i++) {
        bool explained = i < 2 && tally.reason;
        if (counts[i].count)
            json_array_append_new(notes, json_sprintf("%d of %d in %s %s%s%s", counts[i].count, side.count,
                                                      name, counts[i].what, explained ? ": " : "",
                                                      explained ? tally.reason : ""));
    }
}

static RowVerdict add_judgement(json_t *row, Estimate old, Estimate new, Rule rule) {
    Judgement judgement = judge(old, new, rule);
    set_number(row, "ratio", judgement.ratio);
    set_number(row, "low", judgement.low);
    set_number(row, "high", judgement.high);
    if (judgement.change == CHANGE_INCONCLUSIVE && old.count && new.count)
        json_object_set_new(row, "more_runs",
                            json_integer(processes_to_decide(old, new, rule) - min64(old.count, new.count)));
    return (RowVerdict)judgement.change;
}

/* Sides that are not the same code are both named. */
static json_t *row_heading(const Pair *pair) {
    json_t *row = heading_of((pair->new.count ? pair->new : pair->old).items->setup, pair->details);
    if (!pair->old.count || !pair->new.count ||
        pair->old.items->keys[LEVEL_CODE] == pair->new.items->keys[LEVEL_CODE])
        return row;
    json_t *old = cut_string(name_of(pair->old.items->setup, pair->details).text);
    json_object_set_new(row, "name",
                        json_sprintf("%s -> %s", json_string_value(old), field_text(row, "name")));
    json_decref(old);
    return row;
}

json_t *comparison_row(const Pair *pair, Rule rule, bool interleaved, double *scratch) {
    Tally old = tally_of(pair->old), new = tally_of(pair->new);
    if (!old.measured && !old.wrong && !new.measured && !new.wrong)
        return NULL;

    json_t *row = row_heading(pair), *notes = json_array();
    RowVerdict verdict = ROW_MISSING_OLD;
    if (new.wrong) {
        verdict = ROW_FAILED;
    } else if (!new.measured) {
        verdict = ROW_MISSING_NEW;
    } else if (old.measured || old.wrong) {
        bool by_rate = goes_by_rate(pair, old, new);
        Estimate before = estimate_side(pair->old, by_rate, scratch);
        Estimate after = estimate_side(pair->new, by_rate, scratch);
        if (interleaved)
            estimate_in_pairs(pair, by_rate, scratch, &before, &after);
        verdict = add_judgement(row, before, after, rule);
    }
    Short word;
    list_item(VERDICT_NAMES, (int)verdict, word.text, sizeof word.text);
    json_object_set_new(row, "verdict", json_string(word.text));
    set_number(row, "threshold", rule.threshold);
    add_side(row, "old", pair->old, old, scratch);
    add_side(row, "new", pair->new, new, scratch);

    bool paired = pair->old.count && pair->new.count;
    json_object_set_new(row, "differences",
                        paired ? differences_between(pair->old, pair->new) : json_array());
    json_object_set_new(row, "phases", phases_between(pair->old, pair->new, scratch));
    add_notes(notes, "OLD", pair->old, old);
    add_notes(notes, "NEW", pair->new, new);
    json_object_set_new(row, "notes", notes);
    return row;
}
