/* What holds for every variant of every benchmark. */
#include <stdlib.h>
#include <string.h>

#include "../faults/faults.h"
#include "harness/job.h"
#include "harness/text.h"
#include "unit.h"

/* A variant at one precision, with the arguments that choose it. */
typedef struct {
    const Benchmark *benchmark;
    const Variant *variant;
    char words[128];
} Subject;

static void for_each_subject(void (*check)(const Subject *subject)) {
    for (const Benchmark *const *benchmark = benchmarks; *benchmark; benchmark++)
        for (const Variant *const *variant = (*benchmark)->variants; *variant; variant++)
            for (int wide = 0; wide <= (*benchmark)->has_precision && have_backend((*variant)->backend);
                 wide++) {
                Subject subject = {*benchmark, *variant, ""};
                append(subject.words, sizeof subject.words, "%s --backend %s --variant %s%s",
                       (*benchmark)->name, backend_names[(*variant)->backend], (*variant)->name,
                       wide ? " --precision fp64" : "");
                /* Vendor libraries are optional. */
                if (!strstr(run_job("%s", subject.words).error.text, "cannot load"))
                    check(&subject);
            }
}

static bool has_knob(const Subject *subject, const char *name) {
    return knob_find(subject->variant->knobs, name) >= 0;
}

static void check_classes(const Subject *subject) {
    for (const char *letter = "SW"; *letter; letter++) {
        json_t *record = EXPECT_VERIFIED("%s --class %c", subject->words, *letter);
        const char *name = json_string_value(json_object_get(record, "class"));
        EXPECT(name && *name == *letter, "%s ran class %s", subject->words, name);
    }
}

TEST(classes_s_and_w_meet_the_reference_values) {
    for_each_subject(check_classes);
}

/* Trial 0 is the least size. Later ones mix the least extent, primes and arbitrary numbers. */
static Short awkward_job(const Benchmark *benchmark, int trial) {
    static const int64_t primes[] = {7, 13, 31, 37, 61, 67, 127, 131, 257};
    int64_t size[3];
    for (int axis = 0; axis < benchmark->axes; axis++) {
        int64_t most = 2 * benchmark->classes->size[axis] + 20, kind = trial ? random_between(0, 4) : 0;
        int64_t prime = primes[random_between(0, COUNT_OF(primes) - 1)];
        size[axis] = kind == 0 ? 0 : kind == 1 && prime <= most ? prime : random_between(1, most);
        size[axis] = max64(size[axis], benchmark->least_size);
    }
    Short words = {"--size "};
    append(words.text, sizeof words.text, "%s", extents_text(size, benchmark->axes).text);
    if (benchmark->has_steps)
        append(words.text, sizeof words.text, " --steps %ld", random_between(1, 19));
    if (benchmark->has_dt)
        append(words.text, sizeof words.text, " --dt 0.001");
    return words;
}

static void check_awkward_sizes(const Subject *subject) {
    for (int trial = 0; trial < 8; trial++)
        EXPECT_VERIFIED("%s %s", subject->words, awkward_job(subject->benchmark, trial).text);
}

TEST(awkward_sizes_match_a_plain_computation) {
    for_each_subject(check_awkward_sizes);
}

static void check_instruction_sets(const Subject *subject) {
    for (Isa isa = 0; isa < ISA_COUNT && has_knob(subject, "isa"); isa++) {
        const char *name = isa_name(isa);
        if (isa > isa_best())
            EXPECT_REFUSED(EXIT_CANNOT_RUN, name, "%s --set isa=%s", subject->words, name);
        for (int trial = 0; trial < 6 && isa <= isa_best(); trial++)
            EXPECT_VERIFIED("%s --set isa=%s --threads %d %s", subject->words, name, 1 + trial % 3,
                            trial < 5 ? awkward_job(subject->benchmark, trial).text : "");
    }
}

TEST(every_instruction_set_is_right) {
    for_each_subject(check_instruction_sets);
}

static void check_odd_blocks(const Subject *subject) {
    static const char *const shapes[] = {"1", "33", "96", "1000", "5x3x2 --grid 2x3x2"};
    for (int i = 0; i < COUNT_OF(shapes) && strcmp(subject->variant->name, "baseline") == 0; i++) {
        json_t *record = EXPECT_VERIFIED("%s --block %s%s", subject->words, shapes[i],
                                         subject->benchmark->has_steps ? " --steps 3" : "");
        json_t *block = json_object_get(json_array_get(json_object_get(record, "launches"), 0), "block");
        EXPECT(json_integer_value(json_array_get(block, 0)) == strtol(shapes[i], NULL, 10),
               "%s reports another block", subject->words);
    }
}

TEST(baselines_take_any_block) {
    for_each_subject(check_odd_blocks);
}

static void check_large_block(const Subject *subject) {
    if (strcmp(subject->variant->name, "baseline") == 0)
        EXPECT_REFUSED(EXIT_USAGE, "too large", "%s --block 33x32", subject->words);
}

TEST(a_block_too_large_is_refused) {
    for_each_subject(check_large_block);
}

static void expect_caught(const Subject *subject, const char *fault) {
    setenv("GRIDMARK_FAULT", fault, 1);
    Outcome outcome = run_job("%s", subject->words);
    unsetenv("GRIDMARK_FAULT");
    EXPECT(outcome.error.code == EXIT_WRONG, "%s with the fault %s: exit %d", subject->words, fault,
           outcome.error.code);
    EXPECT(outcome.record && !json_object_get(outcome.record, "mops") &&
               !json_object_get(outcome.record, "seconds"),
           "%s with the fault %s has a rate", subject->words, fault);
}

static void check_faults(const Subject *subject) {
    expect_caught(subject, "untouched");
    for (const Fault *fault = faults_of(subject->benchmark); fault->name; fault++)
        expect_caught(subject, fault->name);
}

TEST(verifiers_reject_planted_faults) {
    for_each_subject(check_faults);
}
