#include "records/tuning.h"

#include "records/fields.h"

static bool agree(const json_t *a, const json_t *b, const char *path) {
    return field(a, path) == field(b, path) || json_equal(field(a, path), field(b, path));
}

static bool same_key(const json_t *a, const json_t *b) {
    static const char *const paths[] = {"benchmark", "variant", "size", "precision", "backend", "threads"};
    for (int i = 0; i < COUNT_OF(paths); i++)
        if (!agree(a, b, paths[i]))
            return false;
    return agree(a, b, field_is(a, "backend", "cuda") ? "machine.gpu" : "machine.cpu");
}

const json_t *tuning_find(const json_t *tunings, const json_t *record) {
    for (size_t i = json_array_size(tunings); i-- > 0;) {
        const json_t *tuning = json_array_get(tunings, i);
        if (json_is_true(field(tuning, "winner")) && verified_seconds(tuning) > 0 && same_key(tuning, record))
            return field(tuning, "swept");
    }
    return NULL;
}
