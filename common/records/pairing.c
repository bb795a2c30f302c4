/* Both sides are sorted by their keys, so pairing is a merge that descends a level wherever it finds more
 * than one configuration. */
#include "records/pairing.h"

#include <stdlib.h>

typedef struct {
    Pairs *pairs;
    int capacity;
    bool across;
    Error *error;
} Pairing;

static void add_pair(Pairing *pairing, Pair pair) {
    Pairs *pairs = pairing->pairs;
    Pair *items = with_room(pairs->items, pairs->count, &pairing->capacity, sizeof pair, pairing->error);
    if (items) {
        pairs->items = items;
        items[pairs->count++] = pair;
    }
}

static bool is_one_configuration(Observations side) {
    return take_alike(&side, LEVEL_DEVICE).count > 0 && side.count == 0;
}

static const Observation *first_of(const Pair *pair) {
    return pair->old.count ? pair->old.items : pair->new.items;
}

/* Takes from both sides those with the least key at `level`. */
static Pair take_next(Pair *rest, Level level) {
    uint64_t old = rest->old.count ? rest->old.items->keys[level] : UINT64_MAX;
    uint64_t new = rest->new.count ? rest->new.items->keys[level] : UINT64_MAX;
    Pair next = {.details = rest->details};
    if (old <= new)
        next.old = take_alike(&rest->old, level);
    if (new <= old)
        next.new = take_alike(&rest->new, level);
    return next;
}

/* `both` agree in all levels before `level`, which is LEVEL_JOB or finer. */
static void pair_from(Pairing *pairing, Pair both,
                      Level level) { // NOLINT(misc-no-recursion): one call a level
    Level free_from = pairing->across ? LEVEL_CODE : LEVEL_KNOBS;
    if (is_swept(first_of(&both)->setup))
        free_from = LEVEL_THREADS;
    if (level == LEVEL_COUNT ||
        (level >= free_from && is_one_configuration(both.old) && is_one_configuration(both.new))) {
        add_pair(pairing, both);
        return;
    }
    if (level == LEVEL_KNOBS)
        both.details = varying_levels(both.old) | varying_levels(both.new);
    while (both.old.count || both.new.count)
        pair_from(pairing, take_next(&both, level), level + 1);
}

/* ---- Logs against records ---- */

static bool can_cross(const Pair *old, const Pair *new) {
    Observations before = old->old, after = new->new;
    if (!before.count || !after.count || old->new.count + new->old.count > 0)
        return false;
    const json_t *first = before.items->setup, *second = after.items->setup;
    return is_logged(first) != is_logged(second) && is_plain_run(first) && is_plain_run(second);
}

static bool same_ranks(const Pair *old, const Pair *new) {
    return ranks_of(old->old.items->setup) == ranks_of(new->new.items->setup);
}

/* Pairs the lone sides from `first` to `end` that can cross, and marks them as used. */
static bool cross(Pairing *pairing, int first, int end, bool any_ranks) {
    int before = pairing->pairs->count;
    for (int i = first; i < end; i++) {
        if (!is_logged(first_of(&pairing->pairs->items[i])->setup))
            continue;
        for (int j = first; j < end; j++) {
            Pair *log = &pairing->pairs->items[i], *run = &pairing->pairs->items[j];
            Pair *old = log->old.count ? log : run, *new = log->old.count ? run : log;
            if (!can_cross(old, new) || !(any_ranks || same_ranks(old, new)))
                continue;
            old->crossed = new->crossed = true;
            add_pair(pairing,
                     (Pair){.old = old->old, .new = new->new, .details = old->details | new->details});
        }
    }
    return pairing->pairs->count > before;
}

static int by_order(const void *first, const void *second) {
    const Pair *a = first, *b = second;
    if (!a->old.count != !b->old.count)
        return a->old.count ? -1 : 1;
    int64_t gap = first_of(a)->order - first_of(b)->order;
    if (gap == 0 && a->new.count && b->new.count)
        gap = a->new.items->order - b->new.items->order;
    return (gap > 0) - (gap < 0);
}

bool pair_up(Observations old, Observations new, bool across, Pairs *pairs, Error *error) {
    *pairs = (Pairs){0};
    Pairing pairing = {.pairs = pairs, .across = across, .error = error};
    for (Pair rest = {.old = old, .new = new}; rest.old.count || rest.new.count;) {
        int first = pairs->count;
        pair_from(&pairing, take_next(&rest, LEVEL_PROBLEM), LEVEL_JOB);
        if (!cross(&pairing, first, pairs->count, false))
            cross(&pairing, first, pairs->count, true);
    }

    int kept = 0;
    for (int i = 0; i < pairs->count; i++)
        if (!pairs->items[i].crossed)
            pairs->items[kept++] = pairs->items[i];
    pairs->count = kept;
    if (kept > 0)
        qsort(pairs->items, (size_t)kept, sizeof(Pair), by_order);
    return !failed(error);
}
