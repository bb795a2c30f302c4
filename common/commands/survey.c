/* gridmark survey: the same jobs on every device at once, with the outliers named. */
#include "commands/survey.h"

#include <stdlib.h>
#include <string.h>

#include "commands/compare.h"
#include "harness/progress.h"
#include "harness/text.h"
#include "platform/ranks.h"
#include "records/fields.h"
#include "records/outliers.h"
#include "records/record.h"
#include "records/survey_table.h"

#define DEFAULT_TIMEOUT 1800

/* Collective: on rank 0, the rows of all ranks. */
static json_t *gather_rows(const Survey *survey, Error *error) {
    char *mine = NULL;
    size_t length = 0;
    FILE *memory = open_memstream(&mine, &length);
    if (!memory) {
        error_set(error, EXIT_CANNOT_RUN, "no memory for the survey");
        return NULL;
    }
    survey_devices(survey, memory, error);
    fclose(memory);
    char *all = ranks_gather_text(mine), *rest = all;
    json_t *rows = all ? json_array() : NULL;
    for (char *line; (line = strsep(&rest, "\n"));)
        json_array_append_new(rows, json_loads(line, 0, NULL));
    free(all);
    free(mine);
    return rows;
}

/* Sets the error if any row has this `status`, naming the first. */
static void report_first(const json_t *rows, const char *status, ExitCode code, Error *error) {
    const json_t *first = NULL;
    int count = 0;
    size_t index;
    json_t *row;
    json_array_foreach(rows, index, row)
        if (field_is(row, "status", status) && count++ == 0)
            first = row;
    if (!first)
        return;
    Name place = survey_place(first);
    if (count > 1)
        append(place.text, sizeof place.text, " (the first of %d rows)", count);
    error_set(error, code, "%s on %s: %s", field_text(first, "benchmark"), place.text,
              survey_finding(first).text);
}

static bool all_misused(const json_t *rows) {
    size_t index;
    json_t *row;
    json_array_foreach(rows, index, row)
        if (field_number(row, "exit_code") != EXIT_USAGE)
            return false;
    return json_array_size(rows) > 0;
}

static void report(const Survey *survey, json_t *rows, double threshold, Error *error) {
    if (all_misused(rows)) {
        error_set(error, EXIT_USAGE, "%s", field_text(json_array_get(rows, 0), "reason"));
        return;
    }
    if (!survey_rank(rows, threshold, error))
        return;
    size_t index;
    json_t *row;
    if (survey->request.json)
        json_array_foreach(rows, index, row)
            record_print(row);
    else
        survey_print(rows);
    report_first(rows, "wrong", EXIT_WRONG, error);
    report_first(rows, "outlier", EXIT_REGRESSION, error);
    report_first(rows, "failed", EXIT_CANNOT_RUN, error);
}

static void survey_main(const Arguments *arguments, Error *error) {
    Survey survey = {.arguments = arguments, .timeout = DEFAULT_TIMEOUT};
    double threshold = DEFAULT_OUTLIER_THRESHOLD;
    const char *member = getenv(SURVEY_MEMBER);
    if (ranks_index() > 0)
        progress_silence();
    ranks_go_alone(true); /* no job is split, so none is refused for that */
    bool parsed = request_parse(arguments, &survey.request, error);
    ranks_go_alone(false);
    if (parsed && request_can_reread(&survey.request, error) &&
        option_positive(arguments, "duration", &survey.duration, error) &&
        option_positive(arguments, "timeout", &survey.timeout, error) &&
        option_threshold(arguments, &threshold, error)) {
        json_t *rows = member ? NULL : gather_rows(&survey, error);
        if (member)
            survey_as_member(&survey, (int)strtol(member, NULL, 10), error);
        else if (rows)
            report(&survey, rows, threshold, error);
        json_decref(rows);
    }
    request_release(&survey.request);
}

static const Option survey_options[] = {
    {"duration", "SECONDS", "repeat the jobs for this long, as a burn-in, and show the drift"},
    {"threshold", "PERCENT", "the least distance from like devices that makes an outlier (default 5%)"},
    {"timeout", "SECONDS", "give up on a device that takes this long over one job (default 1800)"},
    {0}};

const Command survey_command = {.name = "survey",
                                .operands = "[BENCH...]",
                                .summary =
                                    "Run the same jobs on every GPU or rank at once, and name the outliers.",
                                .example = "survey --class B --duration 600",
                                .options = {job_options, device_options, survey_options},
                                .main = survey_main};
