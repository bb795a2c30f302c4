#include "records/selection.h"

#include <string.h>

#include "harness/text.h"
#include "records/fields.h"

typedef struct {
    int64_t most, read;
    json_t *kept;   /* the records by their number, in the order read */
    json_t *queues; /* by configuration: the numbers of its kept records, the oldest first */
} Latest;

static const char *date_of(const Latest *latest, const json_t *queue, size_t index) {
    return field_text(json_object_get(latest->kept, json_string_value(json_array_get(queue, index))), "date");
}

static void keep_latest(json_t *record, void *context) {
    Latest *latest = context;
    Short key = hex_text(DIGEST_OF(record, "kind", "sweep", "benchmark", "class", "size", "steps", "dt",
                                   "precision", "input", "whole", "backend", "variant", "threads", "ranks",
                                   "knobs", "label", "machine.gpu", "machine.cpu"));
    Short number = hex_text((uint64_t)latest->read++);
    json_t *queue = member_of(latest->queues, key.text, json_array);
    size_t place = json_array_size(queue);
    while (place > 0 && strcmp(date_of(latest, queue, place - 1), field_text(record, "date")) > 0)
        place--;
    json_array_insert_new(queue, place, json_string(number.text));
    json_object_set(latest->kept, number.text, record);
    if (json_array_size(queue) > (size_t)latest->most) {
        json_object_del(latest->kept, json_string_value(json_array_get(queue, 0)));
        json_array_remove(queue, 0);
    }
}

bool selection_visit(Selection selection, RecordVisitor visit, void *context, Error *error) {
    if (!selection.latest)
        return records_visit(selection.paths, selection.count, visit, context, error);
    Latest latest = {selection.latest, 0, json_object(), json_object()};
    const char *number;
    json_t *record;
    if (records_visit(selection.paths, selection.count, keep_latest, &latest, error))
        json_object_foreach(latest.kept, number, record)
            visit(record, context);
    json_decref(latest.kept);
    json_decref(latest.queues);
    return !failed(error);
}
