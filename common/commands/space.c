#include "commands/space.h"

#include <stdlib.h>
#include <string.h>

#include "harness/text.h"
#include "platform/topology.h"

enum { CLASS, SIZE, PRECISION, VARIANT, THREADS, AXES, MOST_SPACES = 4096, CUT_OFF_FACTOR = 10 };
static const char *const axis_options[AXES] = {"class", "size", "precision", "variant", "threads"};
static const double POINT_SECONDS = 0.5, SAMPLING_SECONDS = 0.15;

const Option space_options[] = {
    {"point-seconds", "X",
     "shorten a job that would take longer, and cut a run off at ten times this; default 0.5"},
    {0},
};

/* The shared options are parsed as for `run`, without the lists. */
static bool parse_without_lists(const Arguments *arguments, Request *request, Error *error) {
    Arguments rest = *arguments;
    rest.options = host_allocate(arguments->option_count * (int64_t)sizeof *rest.options, "parsing", error);
    rest.option_count = 0;
    for (int i = 0; rest.options && i < arguments->option_count; i++)
        if (list_find("class,size,precision,variant,threads", arguments->options[i].name) < 0)
            rest.options[rest.option_count++] = arguments->options[i];
    bool parsed = request_parse(&rest, request, error);
    free(rest.options);
    return parsed;
}

static bool has_lists(const Arguments *arguments) {
    for (int i = 0; i < arguments->option_count; i++)
        if (list_find("class,size,precision,variant,threads,grid,block,set", arguments->options[i].name) >=
                0 &&
            strchr(arguments->options[i].value, ','))
            return true;
    return false;
}

static void take_knob_list(Space *space, const char *name, const char *list, Error *error) {
    const Knob *knobs = space->point.variant->knobs;
    Settings trial = space->point.settings;
    for (int i = 0; i < list_length(list); i++) {
        char item[KNOB_TEXT];
        list_item(list, i, item, sizeof item);
        if (!variant_set_knob(space->point.benchmark, space->point.variant, &trial, name, item, error))
            return;
    }
    bool several = list_length(list) > 1;
    space->values[knob_find(knobs, name)] = several ? list : NULL;
    if (!several)
        space->point.settings = trial;
}

/* With any list, the lists are the space. With none, it is the variant's own, less the knobs given. */
static void choose_knobs(Space *space, const Arguments *arguments, Error *error) {
    const Knob *knobs = space->point.variant->knobs;
    for (int i = 0; i < knob_count(knobs) && !has_lists(arguments); i++) {
        space->values[i] = *knobs[i].values ? knobs[i].values : NULL;
        while (strcmp(knobs[space->group[i]].kernel, knobs[i].kernel) != 0)
            space->group[i]++;
    }
    for (int i = 0; i < arguments->option_count; i++) {
        Short name;
        const char *list;
        if (option_knob(arguments->options[i], &name, &list, error))
            take_knob_list(space, name.text, list, error);
    }
}

static bool choose_job(Point *point, const Short items[AXES], const Spaces *spaces, Error *error) {
    int64_t threads = 0;
    point->class_name = items[CLASS];
    point->size = items[SIZE];
    point->precision = (Precision)(list_find("fp32,fp64", items[PRECISION].text) + 1);
    if (*items[PRECISION].text && (!point->precision || !point->benchmark->has_precision))
        return fail(error, EXIT_USAGE, "%s takes no --precision %s", point->benchmark->title,
                    items[PRECISION].text);
    if (*items[THREADS].text &&
        !parse_whole("--threads", items[THREADS].text, 1, MAX_THREADS, &threads, error))
        return false;
    point->threads = (int)threads;
    point->variant = variant_named(point->benchmark, spaces->worker.device.backend,
                                   *items[VARIANT].text ? items[VARIANT].text : "tuned", error);
    JobSpec spec = point_spec(point, &spaces->request);
    return point->variant && job_outline(&(Job){0}, point->benchmark, &spec, error);
}

/* Item `number` of the product of the lists, the last varying fastest. False past the end. */
static bool choose_items(const Arguments *arguments, int number, Short items[AXES], Error *error) {
    for (int axis = AXES - 1; axis >= 0; axis--) {
        const char *list = option_value(arguments, axis_options[axis]);
        int length = list ? list_length(list) : 1;
        list_item(list ? list : "", number % length, items[axis].text, sizeof items[axis].text);
        if (list && !*items[axis].text)
            return fail(error, EXIT_USAGE, "--%s '%s' has an empty item", axis_options[axis], list);
        number /= length;
    }
    return number == 0;
}

static void add_spaces(Spaces *spaces, const Arguments *arguments, Point common, Error *error) {
    Short items[AXES];
    for (int number = 0; !failed(error) && choose_items(arguments, number, items, error); number++) {
        if (spaces->count == MOST_SPACES) {
            error_set(error, EXIT_USAGE, "the lists make more than %d jobs", MOST_SPACES);
            return;
        }
        Space *space = &spaces->spaces[spaces->count++];
        space->point = common;
        if (choose_job(&space->point, items, spaces, error))
            choose_knobs(space, arguments, error);
    }
}

bool spaces_open(Spaces *spaces, const Arguments *arguments, Error *error) {
    *spaces = (Spaces){0};
    Point common = {.most_seconds = POINT_SECONDS};
    if (!parse_without_lists(arguments, &spaces->request, error) ||
        !option_positive(arguments, "point-seconds", &common.most_seconds, error) ||
        !worker_start(&spaces->worker, &spaces->request, arguments->command, error))
        return false;
    common.sampling = spaces->request.sampling;
    common.sampling.cap_seconds = SAMPLING_SECONDS / POINT_SECONDS * common.most_seconds;
    common.sampling.cut_off_seconds = CUT_OFF_FACTOR * common.most_seconds;
    spaces->spaces = host_allocate(MOST_SPACES * (int64_t)sizeof(Space), "the sweep", error);
    for (int i = 0; spaces->spaces && i < spaces->request.benchmark_count; i++) {
        common.benchmark = spaces->request.benchmarks[i];
        add_spaces(spaces, arguments, common, error);
    }
    return !failed(error);
}

void spaces_close(Spaces *spaces) {
    worker_finish(&spaces->worker);
    request_release(&spaces->request);
    free(spaces->spaces);
}

void space_choose(const Space *space, int knob, int index, Point *point) {
    const Knob *knobs = point->variant->knobs;
    char item[KNOB_TEXT];
    list_item(space->values[knob], index, item, sizeof item);
    knob_set(knobs, &point->settings, knobs[knob].name, item, &(Error){0});
}
