/* gridmark sweep */
#include <string.h>

#include "commands/space.h"
#include "harness/progress.h"
#include "harness/text.h"
#include "records/fields.h"
#include "records/ranking.h"
#include "records/record.h"
#include "records/store.h"

enum { MOST_POINTS = 1000000 };

typedef struct {
    Spaces spaces;
    json_t *records; /* of the points so far, resumed ones included */
    json_t *earlier; /* the records to resume from, by point_key() */
    Short id;
    int64_t total, measured;
    double started;
} Sweep;

/* The same for a point and its record, whether or not it was shortened. */
static Short point_key(const json_t *record) {
    const json_t *whole = field(record, "whole") ? field(record, "whole") : record;
    return hex_text(DIGEST_OF(whole, "size", "steps") +
                    DIGEST_OF(record, "benchmark", "dt", "precision", "input", "backend", "variant",
                              "threads", "swept", "label", "machine.gpu", "machine.cpu"));
}

static void keep_earlier(json_t *record, void *context) {
    if (field_is(record, "kind", "sweep"))
        json_object_set(context, point_key(record).text, record);
}

static bool resume_point(Sweep *sweep, const Point *point, Error *error) {
    if (json_object_size(sweep->earlier) == 0)
        return false;
    json_t *outline = worker_describe(&sweep->spaces.worker, point, error);
    json_t *record = outline ? json_object_get(sweep->earlier, point_key(outline).text) : NULL;
    json_decref(outline);
    if (record && *field_text(record, "sweep"))
        snprintf(sweep->id.text, sizeof sweep->id.text, "%s", field_text(record, "sweep"));
    return record && json_array_append(sweep->records, record) == 0;
}

static void visit(Sweep *sweep, const Point *point, Error *error) {
    if (resume_point(sweep, point, error))
        return;
    int64_t done = (int64_t)json_array_size(sweep->records);
    double now = wall_seconds(),
           each = sweep->measured ? (now - sweep->started) / (double)sweep->measured : 0;
    Short what;
    snprintf(what.text, sizeof what.text, "point %ld of %ld", done + 1, sweep->total);
    progress_show(what.text, sweep->started, now + each * (double)(sweep->total - done));
    json_t *record = worker_measure(&sweep->spaces.worker, point, error);
    if (!record)
        return;
    sweep->measured++;
    json_object_set_new(record, "sweep", json_string(sweep->id.text));
    json_array_append_new(sweep->records, record);
    if (sweep->spaces.request.json)
        progress_clear();
    request_emit(&sweep->spaces.request, record, error);
}

/* The number of points in the product of a group's knobs; 0 if none of them is walked. */
static int64_t group_size(const Space *space, int group) {
    int64_t size = 0;
    for (int knob = 0; knob < MAX_KNOBS; knob++)
        if (space->values[knob] && space->group[knob] == group)
            size = min64(max64(size, 1) * list_length(space->values[knob]), MOST_POINTS + 1);
    return size;
}

/* The default comes first, as the yardstick. Knobs that were given one value make a point of their own if
 * nothing else is walked. */
static int64_t leading_points(const Space *space) {
    bool walked = false;
    for (int knob = 0; knob < MAX_KNOBS; knob++)
        walked |= space->values[knob] != NULL;
    return 1 + (!walked && memchr(space->point.settings.given, true, sizeof space->point.settings.given));
}

static void walk(Sweep *sweep, const Space *space, Error *error) {
    Point point = space->point;
    point.settings = (Settings){0};
    visit(sweep, &point, error);
    if (leading_points(space) > 1)
        visit(sweep, &space->point, error);
    for (int group = 0; group < MAX_KNOBS; group++)
        for (int64_t number = 0; number < group_size(space, group) && !failed(error) && !interrupted();
             number++) {
            point = space->point;
            for (int64_t knob = MAX_KNOBS - 1, rest = number; knob >= 0; knob--) {
                if (!space->values[knob] || space->group[knob] != group)
                    continue;
                int length = list_length(space->values[knob]);
                space_choose(space, (int)knob, (int)(rest % length), &point);
                rest /= length;
            }
            visit(sweep, &point, error);
        }
}

static void conclude(const Sweep *sweep, Error *error) {
    const Request *request = &sweep->spaces.request;
    progress_clear();
    if (!request->json)
        ranking_print(sweep->records);
    if (interrupted())
        notice("interrupted after %zu of %ld points%s%s", json_array_size(sweep->records), sweep->total,
               request->record_path ? "; go on with --resume " : "",
               request->record_path ? request->record_path : "");
    ranking_judge(sweep->records, error);
}

static void sweep_spaces(Sweep *sweep, Error *error) {
    const Spaces *spaces = &sweep->spaces;
    for (const Space *space = spaces->spaces; space < spaces->spaces + spaces->count; space++) {
        sweep->total += leading_points(space);
        for (int group = 0; group < MAX_KNOBS; group++)
            sweep->total += group_size(space, group);
    }
    if (sweep->total > MOST_POINTS)
        error_set(error, EXIT_USAGE, "the lists make more than %d points", MOST_POINTS);
    sweep->started = wall_seconds();
    for (int i = 0; i < spaces->count && !failed(error); i++)
        walk(sweep, &spaces->spaces[i], error);
    conclude(sweep, error);
}

static void sweep_main(const Arguments *arguments, Error *error) {
    char *resume = (char *)option_value(arguments, "resume");
    if (arguments->operand_count == 0) {
        error_set(error, EXIT_USAGE, "name the benchmark to sweep, as in `gridmark sweep life --class A`");
        return;
    }
    Sweep sweep = {.records = json_array(), .earlier = json_object(), .id = hex_text(fresh_seed())};
    if (spaces_open(&sweep.spaces, arguments, error) &&
        (!resume || records_visit(&resume, 1, keep_earlier, sweep.earlier, error))) {
        if (!sweep.spaces.request.record_path)
            sweep.spaces.request.record_path = resume;
        sweep_spaces(&sweep, error);
    }
    spaces_close(&sweep.spaces);
    json_decref(sweep.records);
    json_decref(sweep.earlier);
}

static const Option sweep_options[] = {
    {"resume", "FILE", "skip the points that this record file has, and append the others to it"},
    {0},
};

const Command sweep_command = {
    .name = "sweep",
    .operands = "BENCH",
    .summary =
        "Measure and rank many settings of a benchmark.\n"
        "--grid, --block, --set, --threads, --variant, --class, --size and --precision take comma-separated\n"
        "lists. With no list, it walks the values that `gridmark list` shows.",
    .example = "sweep life --class A --variant baseline --grid 256,1024,4096 --block 64,256,1024",
    .options = {job_options, device_options, space_options, sweep_options},
    .main = sweep_main,
};
