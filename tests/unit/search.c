/* SEARCH on the texts that trouble searchers, against memcmp() at every position. */
#include <stdlib.h>
#include <string.h>

#include "../../SEARCH/pattern.h"
#include "harness/text.h"
#include "unit.h"

enum { PATTERNS_IN_A_JOB = 12 };

typedef struct {
    char options[900];
    int count;
    uint64_t counts[PATTERNS_IN_A_JOB], checksums[PATTERNS_IN_A_JOB];
} Trial;

static Trial trial_of(const uint8_t *text, int64_t length) {
    Trial trial = {0};
    append(trial.options, sizeof trial.options, "--input %s", temporary_file("text", text, length));
    return trial;
}

static void expect_match(Trial *trial, int64_t position) {
    trial->counts[trial->count - 1]++;
    trial->checksums[trial->count - 1] += checksum_term((uint64_t)position);
}

static void add_pattern(Trial *trial, const uint8_t *pattern, int64_t length) {
    char name[] = {(char)('a' + trial->count++), 0};
    append(trial->options, sizeof trial->options, " --pattern-file %s",
           temporary_file(name, pattern, length));
}

static void add_with_matches(Trial *trial, const uint8_t *text, int64_t text_length, const uint8_t *pattern,
                             int64_t length) {
    add_pattern(trial, pattern, length);
    for (int64_t start = 0; start + length <= text_length; start++)
        if (memcmp(text + start, pattern, (size_t)length) == 0)
            expect_match(trial, start);
}

static void check(const Trial *trial, Backend backend, const char *options) {
    json_t *record =
        EXPECT_VERIFIED("search --backend %s %s %s", backend_names[backend], options, trial->options);
    json_t *passes = json_object_get(json_object_get(record, "result"), "passes");
    for (int index = 0; index < trial->count; index++) {
        json_int_t length = 0, count = -1;
        const char *checksum = "";
        json_unpack(json_array_get(passes, (size_t)index), "{sI sI ss}", "length", &length, "count", &count,
                    "checksum", &checksum);
        EXPECT((uint64_t)count == trial->counts[index] &&
                   !strcmp(checksum, hex_text(trial->checksums[index]).text),
               "%s %s, length %lld: %lld matches, expected %lu, or other positions", backend_names[backend],
               options, length, count, trial->counts[index]);
    }
}

static void check_tuned(const Trial *trial) {
    for (int isa = 0; isa <= (int)isa_best(); isa++) {
        char options[64];
        snprintf(options, sizeof options, "--set isa=%s", isa_name((Isa)isa));
        check(trial, BACKEND_CPU, options);
    }
    if (have_backend(BACKEND_CUDA)) {
        check(trial, BACKEND_CUDA, "");
        check(trial, BACKEND_CUDA, "--set loads=8 --set tiles=3 --block 96");
    }
}

static void check_all(const Trial *trial) {
    check_tuned(trial);
    FOR_EACH_BACKEND(backend) {
        check(trial, backend, "--variant baseline");
        check(trial, backend, "--variant vendor");
    }
}

/* The bytes 0 and 255 repeat with a period, but for some flaws. Period 0 gives the Fibonacci word. */
static uint8_t *repetitive_text(int64_t length, int64_t period, int flaws) {
    uint8_t *text = malloc((size_t)length);
    for (int64_t at = 0; at < length; at++) {
        if (period)
            text[at] = at < period ? (uint8_t)(at ? 255 * random_between(0, 1) : 0) : text[at - period];
        else
            text[at] =
                (int64_t)((double)(at + 1) * 0.6180339887498949) == (int64_t)((double)at * 0.6180339887498949)
                    ? 0
                    : 255;
    }
    while (flaws--)
        text[random_between(0, length - 1)] ^= 255;
    return text;
}

/* Patterns come from the text's two ends and from within; one in four then has a byte changed. */
static Trial cut_patterns(const uint8_t *text, int64_t text_length,
                          const int64_t lengths[PATTERNS_IN_A_JOB]) {
    Trial trial = trial_of(text, text_length);
    for (int index = 0; index < PATTERNS_IN_A_JOB; index++) {
        int64_t length = lengths[index], last = text_length - length;
        uint8_t *pattern = malloc((size_t)length);
        memcpy(pattern, text + max64(0, min64(last, random_between(-last / 2, last + last / 2))),
               (size_t)length);
        if (random_between(0, 3) == 0)
            pattern[random_between(0, length - 1)] ^= 255;
        add_with_matches(&trial, text, text_length, pattern, length);
        free(pattern);
    }
    return trial;
}

TEST(repetitive_texts) {
    static const int64_t periods[] = {0, 1, 2, 3, 7, 16, 33, 100, 700, 100000};
    static const int64_t brief[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 13, 16, 17};
    static const int64_t longer[] = {31, 57, 63, 64, 65, 66, 97, 130, 257, 1300, 2500, 4096};
    for (int round = 0; round < 2 * COUNT_OF(periods); round++) {
        int64_t length = 3 * 16384 + random_between(-9, 9);
        uint8_t *text = repetitive_text(length, periods[round / 2], round % 2 * 12);
        Trial trial = cut_patterns(text, length, brief);
        (round % 5 ? check_tuned : check_all)(&trial);
        trial = cut_patterns(text, length, longer);
        check_tuned(&trial);
        free(text);
    }
}

TEST(texts_shorter_than_patterns) {
    static const int64_t lengths[] = {1, 2, 4, 5, 8, 9, 16, 17, 64, 65, 66, 40000};
    static const int64_t text_lengths[] = {0, 1, 4, 8, 16, 65};
    static const uint8_t zeros[40000];
    for (int round = 0; round < COUNT_OF(text_lengths); round++) {
        Trial trial = trial_of(zeros, text_lengths[round]);
        for (int index = 0; index < PATTERNS_IN_A_JOB; index++)
            add_with_matches(&trial, zeros, text_lengths[round], zeros, lengths[index]);
        check_all(&trial);
    }
}

/* A method that is not linear would need 2^42 comparisons for each of these. */
TEST(megabyte_patterns_in_a_run_of_one_letter) {
    enum { LENGTH = 1 << 20, TEXT = 5 * LENGTH, FLAW = 3 * LENGTH + 77 };
    uint8_t *text = malloc(TEXT);
    memset(text, 'a', TEXT);
    text[FLAW] = 'b';
    Trial trial = trial_of(text, TEXT);
    add_pattern(&trial, text, LENGTH);
    for (int64_t start = 0; start + LENGTH <= TEXT; start++)
        if (start + LENGTH <= FLAW || start > FLAW)
            expect_match(&trial, start);
    for (int64_t before = 0; before < LENGTH; before += LENGTH - 1) {
        add_pattern(&trial, text + FLAW - before, LENGTH);
        expect_match(&trial, FLAW - before);
    }
    FOR_EACH_BACKEND(backend) {
        check(&trial, backend, "");
    }
    free(text);
}

static bool has_period(const uint8_t *bytes, int64_t length, int64_t period) {
    return length <= period || memcmp(bytes, bytes + period, (size_t)(length - period)) == 0;
}

/* At a critical position nothing shorter than the pattern's period repeats on both sides. */
static bool factors_are_right(const uint8_t *pattern, int64_t length) {
    Factors factors = search_factors(pattern, length);
    int64_t period = 1;
    for (; !has_period(pattern, length, period); period++) {
        int64_t first = max64(0, factors.critical - period);
        if (has_period(pattern + first, min64(length, factors.critical + period) - first, period))
            return false;
    }
    if (factors.periodic)
        return factors.shift == period && factors.critical < period;
    return factors.critical < period && factors.shift <= period + (period == length) &&
           2 * factors.shift > length;
}

TEST(factorizations_are_critical) {
    for (int round = 0; round < 50000; round++) {
        uint8_t pattern[100 + BUFFER_SLACK] = {0};
        int64_t length = random_between(1, 100), period = random_between(1, length),
                top = random_between(1, 2);
        for (int64_t at = 0; at < length; at++)
            pattern[at] = at < period ? (uint8_t)(127 * random_between(0, top)) : pattern[at - period];
        if (round % 2)
            pattern[random_between(0, length - 1)] = 127;
        EXPECT(factors_are_right(pattern, length), "round %d, length %ld", round, length);
    }
}

/* Class C's reference checksums take in three million positions beyond 2^32. The slower variants get two
 * passes, with 15,000 such positions. A GPU with too little memory is excused. */
TEST(matches_beyond_4_gib) {
    static const char *const jobs[] = {"--class C", "--size 4298800000 --pattern GATC --variant baseline",
                                       "--size 4298800000 --pattern GATC --variant vendor"};
    if (skip_without_gpu())
        return;
    for (int index = 0; index < COUNT_OF(jobs); index++) {
        Outcome outcome = run_job("search --backend cuda %s", jobs[index]);
        if (outcome.error.code != EXIT_CANNOT_RUN || !strstr(outcome.error.text, "free"))
            expect_verified(__FILE__, __LINE__, outcome);
    }
}

TEST(a_block_of_part_of_a_warp_is_refused) {
    if (!skip_without_gpu())
        EXPECT_REFUSED(EXIT_USAGE, "multiple of 32", "search --backend cuda --block 33");
}
