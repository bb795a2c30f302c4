/* gridmark compare: did anything get slower? */
#include <math.h>
#include <stdlib.h>

#include "commands/compare.h"
#include "harness/text.h"
#include "platform/device.h"
#include "records/comparison.h"
#include "records/comparison_report.h"
#include "records/fields.h"

typedef enum { FORMAT_TABLE, FORMAT_MARKDOWN } Format;

typedef struct {
    double threshold;
    int64_t look;
    int format;
    bool json, across, interleaved;
} Choices;

bool option_threshold(const Arguments *arguments, double *threshold, Error *error) {
    const char *text = option_value(arguments, "threshold"), *end;
    if (!text)
        return true;
    double percent = read_real(text, &end);
    if (end[*end == '%'] || !(percent > 0) || !isfinite(percent))
        return fail(error, EXIT_USAGE,
                    "--threshold must be a percentage above 0, such as 3 or 2.5%%, not '%s'", text);
    if (*end != '%' && percent < 1)
        return fail(error, EXIT_USAGE, "--threshold %s could mean %g%% or %g%%: write it with the %% sign",
                    text, percent, 100 * percent);
    *threshold = percent / 100;
    return true;
}

/* A log in which no run has a rate, such as one of `inf` Mop/s, is not an input that more runs would mend. */
static void refuse_unusable_log(const char *path, Observations side, Error *error) {
    for (int i = 0; i < side.count; i++)
        if (!is_logged(side.items[i].setup) || !isnan(side.items[i].mops))
            return;
    const char *reason = side.count ? json_string_value(side.items->reason) : NULL;
    if (reason)
        error_set(error, EXIT_USAGE, "%s cannot be compared: no run in it has a rate (%s)", path, reason);
}

static void conclude(const ComparisonReport *report, char *const *paths, const Evidence sides[2],
                     Error *error) {
    const int *counts = report->counts;
    int undecided = counts[ROW_INCONCLUSIVE] + counts[ROW_MISSING_NEW];
    if (counts[ROW_FAILED])
        error_set(error, EXIT_WRONG, "a wrong answer in NEW: verification failed in %d of %d rows",
                  counts[ROW_FAILED], report->rows);
    if (counts[ROW_SLOWER])
        error_set(error, EXIT_REGRESSION, "a regression: slower in %d of %d rows", counts[ROW_SLOWER],
                  report->rows);
    for (int side = 0; side < 2; side++) {
        refuse_unusable_log(paths[side], sides[side].all, error);
        if (sides[side].all.count == 0)
            error_set(error, EXIT_UNDECIDED, "nothing could be paired: %s holds no records", paths[side]);
    }
    if (counts[ROW_MISSING_OLD] + counts[ROW_MISSING_NEW] == report->rows)
        error_set(error, EXIT_UNDECIDED,
                  "nothing could be paired: no configuration has a time on both sides");
    if (undecided)
        error_set(error, EXIT_UNDECIDED, "undecided: of %d rows, %d inconclusive and %d missing from NEW",
                  report->rows, counts[ROW_INCONCLUSIVE], counts[ROW_MISSING_NEW]);
}

static void judge_pairs(Pairs pairs, const Choices *choices, ComparisonReport *report, double *scratch) {
    int tested = 0;
    for (int i = 0; i < pairs.count; i++)
        tested += is_testable(&pairs.items[i]);
    Rule rule = rule_for(choices->threshold, tested, choices->look);
    for (int i = 0; i < pairs.count; i++) {
        json_t *row = comparison_row(&pairs.items[i], rule, choices->interleaved, scratch);
        if (row)
            comparison_report_add(report, row);
        json_decref(row);
    }
}

static void compare_sides(char *const *paths, const Evidence sides[2], const Choices *choices, Error *error) {
    Observations old = sides[0].all, new = sides[1].all;
    Pairs pairs = {0};
    double *scratch =
        host_allocate((max64(old.count, new.count) + 1) * (int64_t)sizeof *scratch, "the times", error);
    if (scratch && pair_up(old, new, choices->across, &pairs, error)) {
        ComparisonReport report = comparison_report_new(choices->json                        ? STYLE_JSON
                                                        : choices->format == FORMAT_MARKDOWN ? STYLE_MARKDOWN
                                                                                             : STYLE_TABLE);
        judge_pairs(pairs, choices, &report, scratch);
        comparison_report_finish(&report, choices->threshold);
        conclude(&report, paths, sides, error);
    }
    free(pairs.items);
    free(scratch);
}

static void compare_main(const Arguments *arguments, Error *error) {
    Choices choices = {.threshold = DEFAULT_THRESHOLD,
                       .json = option_value(arguments, "json"),
                       .across = option_value(arguments, "across"),
                       .interleaved = option_value(arguments, "interleaved")};
    if (arguments->operand_count != 2) {
        error_set(error, EXIT_USAGE,
                  "compare takes OLD and NEW: each a record file, an NPB log or a folder of them");
        return;
    }
    Evidence sides[2] = {0};
    if (option_threshold(arguments, &choices.threshold, error) &&
        option_whole(arguments, "look", 1, 1000000, &choices.look, error) &&
        option_choice(arguments, "format", "table,markdown", &choices.format, error) &&
        evidence_read(&sides[0], (Selection){&arguments->operands[0], 1}, error) &&
        evidence_read(&sides[1], (Selection){&arguments->operands[1], 1}, error))
        compare_sides(arguments->operands, sides, &choices, error);
    evidence_release(&sides[0]);
    evidence_release(&sides[1]);
}

static const Option options[] = {
    {"threshold", "PERCENT", "the least slowdown that counts (default 3%)"},
    {"across", NULL, "also pair different variants, back ends, precisions and rank counts"},
    {"interleaved", NULL, "the sides ran in pairs, in random order: judge each pair's ratio"},
    {"look", "N", "this is the Nth look at growing files: keep false alarms as rare over all looks"},
    {"format", "table|markdown", "for a terminal (the default) or a pull request"},
    {"json", NULL, "print one JSON object for each row"},
    {0}};

const Command compare_command = {.name = "compare",
                                 .operands = "OLD NEW",
                                 .summary =
                                     "Say what got slower or faster between two sets of records or NPB logs.",
                                 .example = "compare before.jsonl after.jsonl --threshold 5%",
                                 .options = {options},
                                 .main = compare_main};
