/* gridmark tune: a search along one knob at a time, then a play-off among the best. */
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "commands/space.h"
#include "harness/progress.h"
#include "harness/summary.h"
#include "harness/text.h"
#include "records/fields.h"
#include "records/ranking.h"
#include "records/report.h"
#include "records/store.h"
#include "records/table.h"

enum { MOST_TRIALS = 1024, FINALISTS = 4, ROUNDS = 3 };
static const double LEAST_GAIN = 0.005; /* below this, a difference is taken for noise */

typedef struct {
    Settings settings;
    double seconds; /* infinite for a point that failed, was skipped, or was too slow for the job's length */
} Trial;

typedef struct {
    Spaces *spaces;
    const Space *space;
    Point point;               /* how trials are sampled */
    Trial trials[MOST_TRIALS]; /* the starting point first */
    int count, best;
    json_t *records;
    double started;
    Error *error;
} Search;

static json_t *measure_point(Search *search, Point point, const Settings *settings, const char *stage) {
    Short what;
    snprintf(what.text, sizeof what.text, "%s, %s", point.benchmark->title, stage);
    progress_show(what.text, search->started, 0);
    point.settings = *settings;
    json_t *record = worker_measure(&search->spaces->worker, &point, search->error);
    if (record)
        json_array_append_new(search->records, record);
    return record;
}

/* The starting point fixes the length of the job, so that all trials do the same work. */
static double time_settings(Search *search, const Settings *settings, const char *stage) {
    json_t *record = measure_point(search, search->point, settings, stage);
    double seconds = verified_seconds(record);
    if (record && search->spaces->request.record_path)
        records_append(search->spaces->request.record_path, record, search->error);
    if (search->count == 0 && seconds > 0) {
        search->point.least_level = record_level(record);
        search->point.most_seconds = fmax(search->point.most_seconds, 2 * seconds);
        search->point.sampling.cut_off_seconds = fmax(search->point.sampling.cut_off_seconds, 20 * seconds);
    }
    return seconds > 0 && record_level(record) == search->point.least_level ? seconds : INFINITY;
}

static bool same_settings(const Settings *a, const Settings *b) {
    return memcmp(a->given, b->given, sizeof a->given) == 0 &&
           memcmp(a->values, b->values, sizeof a->values) == 0;
}

static void try_settings(Search *search, const Settings *settings) {
    for (int i = 0; i < search->count; i++)
        if (same_settings(&search->trials[i].settings, settings))
            return;
    if (search->count == MOST_TRIALS)
        return;
    Trial trial = {*settings, time_settings(search, settings, "searching")};
    search->trials[search->count] = trial;
    if (trial.seconds < search->trials[search->best].seconds * (1 - LEAST_GAIN))
        search->best = search->count;
    search->count++;
}

/* Tries every value of each of a kernel's knobs, one knob at a time, from the best point so far. All knobs
 * start from the same point: where two trade off, as a grid and a block do, settling the first would hide
 * the second's best value. */
static void try_around_best(Search *search, int group) {
    const Space *space = search->space;
    Settings centre = search->trials[search->best].settings;
    for (int knob = 0; knob < MAX_KNOBS; knob++) {
        int length =
            space->values[knob] && space->group[knob] == group ? list_length(space->values[knob]) : 0;
        for (int index = 0; index < length; index++) {
            Point point = space->point;
            point.settings = centre;
            space_choose(space, knob, index, &point);
            try_settings(search, &point.settings);
        }
    }
}

static void descend(Search *search, int group) {
    for (int before = -1; before != search->best;) {
        before = search->best;
        try_around_best(search, group);
    }
}

/* The starting point, then the fastest others. */
static int pick_finalists(const Search *search, int finalists[FINALISTS]) {
    bool picked[MOST_TRIALS] = {true};
    int count = 1;
    for (finalists[0] = 0; count < FINALISTS; count++) {
        int next = 0;
        for (int i = 1; i < search->count; i++)
            if (!picked[i] &&
                search->trials[i].seconds < (next ? search->trials[next] : search->trials[0]).seconds)
                next = i;
        if (!next)
            break;
        picked[finalists[count] = next] = true;
    }
    return count;
}

/* The fastest of many noisy trials is partly the luckiest, so the finalists are timed afresh, in turns. */
static const Settings *play_off(Search *search, double *gain) {
    int finalists[FINALISTS], count = pick_finalists(search, finalists), winner = 0;
    double times[FINALISTS][ROUNDS];
    *gain = 1;
    for (int round = 0; round < ROUNDS && count > 1; round++)
        for (int turn = 0; turn < count; turn++) {
            int i = (turn + round) % count;
            times[i][round] =
                time_settings(search, &search->trials[finalists[i]].settings, "timing the finalists");
        }
    for (int i = 1; i < count; i++) {
        double ratio = median_of(times[0], ROUNDS) / median_of(times[i], ROUNDS);
        if (ratio > fmax(*gain, 1 + LEAST_GAIN)) {
            *gain = ratio;
            winner = i;
        }
    }
    return &search->trials[finalists[winner]].settings;
}

static void add_row(Table *table, const json_t *record, int trials, double gain) {
    char knobs[512] = "";
    append_value(knobs, sizeof knobs, field(record, "swept"));
    table_cell(table, "%s", field_text(record, "benchmark"));
    table_cell(table, "%s", field_text(record, "class"));
    table_cell(table, "%s", field_text(record, "variant"));
    table_cell(table, "%d", trials);
    table_cell(table, "%s", seconds_text(verified_seconds(record)).text);
    table_cell(table, "%s", rate_text(record).text);
    table_cell(table, isfinite(gain) ? "%.2fx" : "-", gain);
    table_cell(table, "%s", *knobs ? knobs : "the defaults");
}

static void tune_space(Search *search, const char *path, Table *table) {
    search->point = search->space->point;
    search->point.sampling.cap_seconds /= 10;
    search->count = search->best = 0;
    try_settings(search, &search->space->point.settings);
    for (int group = 0; group < MAX_KNOBS; group++)
        descend(search, group);
    double gain;
    const Settings *settings = play_off(search, &gain);
    Point whole = search->space->point;
    whole.most_seconds = whole.sampling.cut_off_seconds = 0;
    json_t *record = measure_point(search, whole, settings, "verifying the winner");
    progress_clear();
    if (!field_is(record, "verification", "successful")) {
        if (field_is(record, "verification", "skipped"))
            error_set(search->error, EXIT_CANNOT_RUN, "%s", field_text(record, "reason"));
        return;
    }
    json_object_set_new(record, "winner", json_true());
    add_row(table, record, search->count, gain);
    if (request_emit(&search->spaces->request, record, search->error) && path)
        records_append(path, record, search->error);
}

static void tune_spaces(Spaces *spaces, const char *path, Error *error) {
    static Search search;
    search = (Search){.spaces = spaces, .records = json_array(), .started = wall_seconds(), .error = error};
    Table table = table_new("benchmark,class,variant,>tried,>time,>rate,>gain,best knobs");
    for (int i = 0; i < spaces->count && !failed(error) && !interrupted(); i++) {
        search.space = &spaces->spaces[i];
        tune_space(&search, path, &table);
    }
    if (spaces->request.json)
        json_decref(table.cells);
    else
        table_print(&table, stdout);
    ranking_judge(search.records, error);
    json_decref(search.records);
}

static void tune_main(const Arguments *arguments, Error *error) {
    const char *path = option_value(arguments, "output");
    Spaces spaces;
    json_t *earlier = json_array();
    /* Winners are appended, so a file that holds anything but records is refused before the search. */
    if (spaces_open(&spaces, arguments, error) &&
        (!path || ((access(path, F_OK) != 0 || records_read(path, earlier, error)) &&
                   records_can_append(path, error))))
        tune_spaces(&spaces, path, error);
    json_decref(earlier);
    spaces_close(&spaces);
}

static const Option tune_options[] = {
    {"output", "FILE", "append the winners to this tuning file, for `run --tuned`"},
    {0},
};

const Command tune_command = {
    .name = "tune",
    .operands = "[BENCH...]",
    .summary = "Find the best knobs for this device and size.\n"
               "It searches the space that `gridmark sweep` would walk with the same options.",
    .example = "tune sp life --class B --output tuning.jsonl",
    .options = {job_options, device_options, space_options, tune_options},
    .main = tune_main,
};
