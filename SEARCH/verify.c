/* Each pass's positions must ascend, lie in the rank's part, and have the expected count and checksum. */
#include "verify.h"

typedef struct {
    uint64_t count, checksum, misplaced;
} Finding;

typedef struct {
    const int64_t *positions;
    Part owned;
    Finding *finding;
} Inspection;

SPAN_KERNEL(search_inspect, Inspection) {
    uint64_t checksum = 0, misplaced = 0;
    FOR_SPAN(task, span) {
        int64_t position = args->positions[task];
        int64_t before = task ? args->positions[task - 1] : args->owned.offset - 1;
        checksum += checksum_term((uint64_t)position);
        misplaced += position <= before || position >= args->owned.offset + args->owned.extent;
    }
    merge_count(&args->finding->checksum, checksum);
    if (misplaced)
        merge_count(&args->finding->misplaced, misplaced);
}

#if HOST_PASS

#include <jansson.h>
#include <stdlib.h>

#include "harness/text.h"
#include "platform/ranks.h"

enum { PASSES_LISTED = 32 };

/* False if some rank's counts cannot be those of the positions that it holds. */
static bool inspect(Run *run, const Search *search, Finding *findings) {
    uint64_t counts[MOST_PASSES];
    int64_t total = search_read_counts(run, counts), bytes = search->passes * (int64_t)sizeof(Finding);
    uint64_t impossible = total < 0 || total > search->capacity;
    ranks_sum_counts(&impossible, 1);
    Finding *found = impossible ? NULL : run_totals(run, bytes);
    if (!found)
        return false;
    Inspection inspection = {search->positions, search->owned, found};
    for (int pass = 0; pass < search->passes; inspection.positions += counts[pass++], inspection.finding++)
        run_span(run, &search_inspect, &inspection, (int64_t)counts[pass]);
    run_collect(run, findings, found, bytes);
    for (int pass = 0; pass < search->passes; pass++)
        findings[pass].count = counts[pass];
    ranks_sum_counts((uint64_t *)findings, bytes / 8);
    return true;
}

static const Tally *plain_tallies(Run *run, int passes) {
    Job *job = run->job;
    if (!job->expected) {
        job->expected = host_allocate(passes * (int64_t)sizeof(Tally), "the expected counts", run->error);
        if (!job->expected)
            return NULL;
        search_plain(run, job->expected);
        ranks_sum_counts(job->expected, 2L * passes);
    }
    return job->expected;
}

static const char *text_name(const Job *job, const Search *search, int pass) {
    return user_text(job) ? "input" : pass < search->passes_per_text ? "prose" : "dna";
}

static void describe(const Job *job, const Search *search, const Finding *findings, Verdict *verdict) {
    json_t *passes = json_array();
    uint64_t total = 0;
    if (job->input)
        append(verdict->preface, sizeof verdict->preface, " Pass  Text   Length       Matches\n");
    for (int pass = 0; pass < search->passes; pass++) {
        json_int_t length = pattern_length(search_patterns(job), pass % search->pattern_count);
        json_int_t count = (json_int_t)findings[pass].count;
        const char *text = text_name(job, search, pass);
        json_array_append_new(passes, json_pack("{ss sI sI ss}", "text", text, "length", length, "count",
                                                count, "checksum", hex_text(findings[pass].checksum).text));
        if (job->input && pass < PASSES_LISTED)
            append(verdict->preface, sizeof verdict->preface, " %4d  %-5s %7lld %13lld\n", pass, text, length,
                   count);
        total += findings[pass].count;
    }
    if (job->input && search->passes > PASSES_LISTED)
        append(verdict->preface, sizeof verdict->preface, " (--json gives all %d passes)\n", search->passes);
    append(verdict->remark, sizeof verdict->remark, "%lu %s", total, total == 1 ? "match" : "matches");
    verdict->result = json_pack("{so}", "passes", passes);
}

static bool judge(int pass, Finding found, Tally expected, Verdict *verdict) {
    if (found.count != expected.count)
        append(verdict->why, sizeof verdict->why, "pass %d found %lu matches, not %lu", pass, found.count,
               expected.count);
    else if (found.misplaced)
        append(verdict->why, sizeof verdict->why, "the positions of pass %d do not ascend within the text",
               pass);
    else if (found.checksum != expected.checksum)
        append(verdict->why, sizeof verdict->why, "pass %d has the checksum %s, not %s", pass,
               hex_text(found.checksum).text, hex_text(expected.checksum).text);
    else
        return true;
    return false;
}

void search_verify(Run *run, Verdict *verdict) {
    const Job *job = run->job;
    Search search = search_of(run);
    const Tally *expected = job->input ? NULL : search_reference(job->class_name);
    append(verdict->against, sizeof verdict->against,
           expected ? "the reference values" : "a plain computation");
    if (!expected)
        expected = plain_tallies(run, search.passes);
    Finding findings[MOST_PASSES] = {0};
    if (!expected || !inspect(run, &search, findings)) {
        append(verdict->why, sizeof verdict->why, "the counts are larger than the output");
        return;
    }
    describe(job, &search, findings, verdict);
    verdict->correct = true;
    for (int pass = 0; pass < search.passes && verdict->correct; pass++)
        verdict->correct = judge(pass, findings[pass], expected[pass], verdict);
}

#endif
