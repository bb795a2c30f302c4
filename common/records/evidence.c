#include "records/evidence.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/summary.h"
#include "platform/device.h"
#include "records/fields.h"
#include "records/npb_log.h"

static const char *const setup_keys[] = {
    "kind",      "source", "benchmark", "class",   "size",    "steps", "dt",
    "precision", "input",  "shortened", "backend", "variant", "ranks", "threads",
    "default",   "knobs",  "method",    "label",   "machine", "build", NULL};

bool is_logged(const json_t *setup) {
    return field_is(setup, "source", NPB_LOG_SOURCE);
}

const char *kind_of(const json_t *setup) {
    const char *kind = field_text(setup, "kind");
    return *kind ? kind : "run";
}

bool is_swept(const json_t *setup) {
    return list_find("sweep,tune", kind_of(setup)) >= 0;
}

bool is_shortened(const json_t *setup) {
    return json_is_true(field(setup, "shortened"));
}

bool is_plain_run(const json_t *setup) {
    return strcmp(kind_of(setup), "run") == 0 && !is_shortened(setup) && !*field_text(setup, "input");
}

const char *device_of(const json_t *setup) {
    const char *gpu = field_text(setup, "machine.gpu");
    return *gpu && !field_is(setup, "backend", "cpu") ? gpu : field_text(setup, "machine.cpu");
}

uint64_t ranks_of(const json_t *setup) {
    double ranks = field_number(setup, "ranks");
    return ranks > 1 && ranks < 1e15 ? (uint64_t)ranks : 1;
}

/* ---- Keys ---- */

static void set_keys(uint64_t keys[LEVEL_COUNT], const json_t *record) {
    bool own_size = field_is(record, "class", "U"), swept = is_swept(record);
    keys[LEVEL_PROBLEM] =
        DIGEST_OF(record, "benchmark", "class") + (own_size ? DIGEST_OF(record, "size", "steps") : 0);
    keys[LEVEL_JOB] =
        is_logged(record)
            ? 0
            : text_digest(DIGEST_OF(record, "size", "steps", "dt", "input") + is_shortened(record),
                          swept ? "sweep" : kind_of(record));
    keys[LEVEL_CODE] = DIGEST_OF(record, "backend", "variant", "precision") + ranks_of(record);

    /* Default knobs are the program's choice, and may change with it as any of its code may. */
    keys[LEVEL_KNOBS] = !swept && json_is_true(field(record, "default")) ? 0 : DIGEST_OF(record, "knobs");
    keys[LEVEL_THREADS] = DIGEST_OF(record, "threads");
    keys[LEVEL_DEVICE] = field_is(record, "kind", "survey")
                             ? DIGEST_OF(record, "machine.host", "machine.gpu_uuid")
                             : text_digest(0, device_of(record));
}

/* ---- Reading ---- */

/* The pool's own value that equals this one. */
static json_t *pooled(Evidence *evidence, json_t *value) {
    if (!value)
        return NULL;
    Short key = hex_text(value_digest(value));
    json_t *known = json_object_get(evidence->pool, key.text);
    if (!known)
        json_object_set_nocheck(evidence->pool, key.text, value);
    return known ? known : value;
}

static json_t *pooled_setup(Evidence *evidence, const json_t *record) {
    Short key = hex_text(digest_of(record, setup_keys));
    json_t *setup = json_object_get(evidence->pool, key.text);
    if (setup)
        return setup;
    setup = json_object();
    for (int i = 0; setup_keys[i]; i++)
        json_object_set_nocheck(setup, setup_keys[i], pooled(evidence, field(record, setup_keys[i])));
    json_object_set_new_nocheck(evidence->pool, key.text, setup);
    return setup;
}

void *with_room(void *items, int count, int *capacity, size_t size, Error *error) {
    if (count < *capacity)
        return items;
    int64_t wanted = max64(2 * (int64_t)count, 256);
    items = wanted > INT32_MAX ? NULL : realloc(items, (size_t)wanted * size);
    if (items)
        *capacity = (int)wanted;
    else
        error_set(error, EXIT_CANNOT_RUN, "no memory for more than %d records", count);
    return items;
}

static void observe(json_t *record, void *context) {
    Evidence *evidence = context;
    Observation *items = with_room(evidence->all.items, evidence->all.count, &evidence->capacity,
                                   sizeof *items, evidence->error);
    if (!items)
        return;
    evidence->all.items = items;
    Observation *observation = &evidence->all.items[evidence->all.count];
    *observation = (Observation){
        .process = value_digest(field(record, "run")),
        .order = evidence->all.count++,
        .seconds = verified_seconds(record),
        .mops = verified_mops(record),
        .clock_mhz = field_number(record, "telemetry.clock_mhz"),
        .samples = (int)json_array_size(field(record, "samples")),
        .wrong = field_is(record, "verification", "failed"),
        .throttled = is_throttled(record),
        .shared = field_number(record, "telemetry.other_processes") > 0,
        .setup = pooled_setup(evidence, record),
        .run = pooled(evidence, field(record, "run")),
        .date = pooled(evidence, field(record, "date")),
        .sections = pooled(evidence, field(record, "sections")),
        .reason = pooled(evidence, field(record, "reason")),
    };
    set_keys(observation->keys, record);
}

/* ---- Grouping ---- */

static int by_keys_and_process(const void *first, const void *second) {
    const Observation *a = first, *b = second;
    for (int level = 0; level < LEVEL_COUNT; level++)
        if (a->keys[level] != b->keys[level])
            return a->keys[level] < b->keys[level] ? -1 : 1;
    if (a->process != b->process)
        return a->process < b->process ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static bool alike(const Observation *a, const Observation *b, Level level) {
    return memcmp(a->keys, b->keys, (level + 1) * sizeof *a->keys) == 0;
}

Observations take_alike(Observations *rest, Level level) {
    Observations taken = {rest->items, 0};
    while (taken.count < rest->count && alike(taken.items, &taken.items[taken.count], level))
        taken.count++;
    if (taken.count)
        *rest = (Observations){rest->items + taken.count, rest->count - taken.count};
    return taken;
}

/* What one process measured more than once is still one piece of evidence. */
static Observation merged(const Observation *repeats, int count, double *seconds, double *mops) {
    Observation whole = repeats[0];
    int timed = 0, rated = 0;
    for (const Observation *each = repeats; each < repeats + count; each++) {
        whole.wrong |= each->wrong;
        whole.throttled |= each->throttled;
        whole.shared |= each->shared;
        if (!isnan(each->seconds))
            seconds[timed++] = each->seconds;
        if (!isnan(each->mops))
            mops[rated++] = each->mops;
    }
    whole.seconds = whole.wrong ? NAN : median_of(seconds, timed);
    whole.mops = whole.wrong ? NAN : median_of(mops, rated);
    return whole;
}

static bool merge_repeats(Observations *all, Error *error) {
    double *scratch = host_allocate(2 * (int64_t)sizeof *scratch * all->count, "the records' times", error);
    if (!scratch)
        return false;
    int kept = 0;
    for (int first = 0, end = 0; first < all->count; first = end) {
        const Observation *start = &all->items[first];
        while (end < all->count && all->items[end].process == start->process &&
               alike(start, &all->items[end], LEVEL_DEVICE))
            end++;
        all->items[kept++] = merged(start, end - first, scratch, scratch + all->count);
    }
    all->count = kept;
    free(scratch);
    return true;
}

static int by_date(const void *first, const void *second) {
    const Observation *a = first, *b = second;
    const char *a_date = json_string_value(a->date), *b_date = json_string_value(b->date);
    int order = strcmp(a_date ? a_date : "", b_date ? b_date : "");
    return order ? order : (a->order > b->order) - (a->order < b->order);
}

void sort_by_date(Observations observations) {
    qsort(observations.items, (size_t)observations.count, sizeof(Observation), by_date);
}

bool evidence_read(Evidence *evidence, Selection selection, Error *error) {
    *evidence = (Evidence){.pool = json_object(), .error = error};
    if (!selection_visit(selection, observe, evidence, error) || evidence->all.count == 0)
        return !failed(error);
    qsort(evidence->all.items, (size_t)evidence->all.count, sizeof(Observation), by_keys_and_process);
    if (!merge_repeats(&evidence->all, error))
        return false;
    for (Observations rest = evidence->all; rest.count;)
        sort_by_date(take_alike(&rest, LEVEL_DEVICE));
    return true;
}

void evidence_release(Evidence *evidence) {
    json_decref(evidence->pool);
    free(evidence->all.items);
}
