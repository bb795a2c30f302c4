/* Pattern files: the forms that are read, those that are refused, and round trips. */
#include <stdlib.h>
#include <string.h>

#include "../../LIFE/problem.h"
#include "harness/text.h"
#include "unit.h"

extern const Benchmark life_benchmark;

/* A torus of 0 x 0 stands for no --size. */
static Job load(const char *path, int64_t width, int64_t height, Error *error) {
    Job job = {.size = {width, height, 1}};
    Sources sources = {.files = &path, .file_count = 1, .size_given = width > 0, .memory_bytes = 1 << 28};
    life_benchmark.load(&job, &sources, error);
    return job;
}

static const char *file_of(const char *name, const char *text) {
    return temporary_file(name, text, (int64_t)strlen(text));
}

static bool cell_at(const Job *job, int64_t row, int64_t column) {
    return ((const uint64_t *)job->input)[row * words_across(job->size[0]) + column / 64] >> column % 64 & 1;
}

/* `picture` is the rows of a torus of 5 columns, one after the other. */
static void expect_picture(const char *name, const char *text, const char *picture) {
    Error error = {0};
    Job job = load(file_of(name, text), 5, (int64_t)strlen(picture) / 5, &error);
    char found[64] = "";
    for (int cell = 0; job.input && picture[cell]; cell++)
        found[cell] = ".O"[cell_at(&job, cell / 5, cell % 5)];
    EXPECT(strcmp(found, picture) == 0, "'%s' gives %s %s", text, found, error.text);
    free(job.input);
}

static const char GLIDER[] = ".......O.....O..OOO......";

TEST(rle_is_read_in_its_ordinary_forms) {
    static const char *const forms[] = {
        "#N Glider\n#C a comment!\nx = 3, y = 3, rule = B3/S23\nbob$2bo$3o!\n",
        "\xEF\xBB\xBF#R 20 20\r\nx=3,y=3\r\nbo$\r\n2bo$\r\n3o!",
        "\n  #C indented\n  X = 3, Y = 3, Rule = b3/s23 \n\n  b o $ 2b\to $\n  3o !\n",
        "bo$bbo$ooo",
        "x = 3, y = 3\nbo$2bo$3o!\nAnd then:\nx = 2, y = 2, rule = B36/S23\n2o$2o!",
        "x = 3, y = 3\n01\nbo$0\n2\nbo$\n#C between\n3\no!",
        "x = 3, y = 3, rule = B3/S23\n.A$2.A$3A!",
        "#r 23/3\nx = 0, y = 0\nbx$2by$3z!",
    };
    for (int i = 0; i < COUNT_OF(forms); i++)
        expect_picture("glider.rle", forms[i], GLIDER);
    expect_picture("mac.rle", "#C glider\rx = 3, y = 3\rbo$2b\r\r\no$3o!\r", GLIDER);
    expect_picture("gaps.rle", "$o3bo2$5o!", ".....O...O.....OOOOO");
    expect_picture("empty.rle", "x = 0, y = 0\n!", "...............");
}

TEST(conways_rule_is_known_in_every_spelling) {
    static const char *const rules[] = {"B3/S23", "b3s23",       "S23/B3",    "23/3",
                                        "B3/S32", "B3_S23",      "Life",      "Conway's Life",
                                        "23/3/2", "B3/S23:T9,9", "b3/s23:t9", "R1,C0,M0,S2..3,B3..3,NM"};
    for (int i = 0; i < COUNT_OF(rules); i++) {
        char text[128];
        snprintf(text, sizeof text, "x = 3, y = 3, rule = %s\nbo$2bo$3o!", rules[i]);
        expect_picture("rule.rle", text, GLIDER);
    }
}

TEST(plaintext_is_read_in_its_ordinary_forms) {
    expect_picture("a.cells", "!Name: Glider\n!\n.O.\n..O\nOOO\n", GLIDER);
    expect_picture("b.txt", "\xEF\xBB\xBF.o\r\n..o\r\nooo\r\n\r\n", GLIDER);
    expect_picture("c.txt", "\n  ! indented\n  .*  \n  ..*\n! between\n  ***", GLIDER);
    expect_picture("d.cells", "ooooo\n\n\no\n", "OOOOO..........O....");
}

TEST(the_torus_is_the_size_or_the_rules_or_the_pattern_with_a_margin) {
    static const struct {
        const char *rule;
        int64_t given, width, height;
    } cases[] = {{"B3/S23:T70,9", 20, 20, 20},
                 {"B3/S23:T70,9", 0, 70, 9},
                 {"23/3:T8", 0, 8, 8},
                 {"B3/S23", 0, 516, 515}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        char text[128];
        snprintf(text, sizeof text, "x = 4, y = 3, rule = %s\n4o!", cases[i].rule);
        Job job = load(file_of("torus.rle", text), cases[i].given, cases[i].given, &(Error){0});
        EXPECT(job.input && job.size[0] == cases[i].width && job.size[1] == cases[i].height,
               "%s gives %ld x %ld", cases[i].rule, job.size[0], job.size[1]);
        free(job.input);
    }
}

TEST(what_cannot_be_run_is_refused_by_name) {
    static const struct {
        const char *text, *words;
        ExitCode code;
    } cases[] = {
        {"#C\nx = 1, y = 1, rule = B36/S23\no!", "bad:2: the rule is B36/S23", EXIT_USAGE},
        {"x = 1, y = 1, rule = 3/23\no!", "the rule is 3/23", EXIT_USAGE},
        {"x = 1, y = 1, rule = B3/S23H\no!", "the rule is B3/S23H", EXIT_USAGE},
        {"x = 1, y = 1, rule = 23/3/4\no!", "the rule is 23/3/4", EXIT_USAGE},
        {"x = 1, y = 1, rule = LifeHistory\nA!", "the rule is LifeHistory", EXIT_USAGE},
        {"#r 23/36\no!", "bad:1: the rule is 23/36", EXIT_USAGE},
        {"x = 2, y = 1\nAC!", "bad:2: C is a state of a many-state", EXIT_USAGE},
        {"x = 2, y = 1\nxA!", "xA is a state of a many-state", EXIT_USAGE},
        {"x = 1, y = 1, rule = B3/S23:K9*,9\no!", "a Klein bottle", EXIT_USAGE},
        {"x = 1, y = 1, rule = B3/S23:P9,9\no!", "a bounded plane", EXIT_USAGE},
        {"x = 1, y = 1, rule = B3/S23:T9+1,9\no!", "the topology :T9+1,9", EXIT_USAGE},
        {"x = 1, y = 1, rule = B3/S23:T0,9\no!", "the topology :T0,9", EXIT_USAGE},
        {"x = 1, y = 1, rule = B3/S23:T2,9\no!", "sides from 3", EXIT_USAGE},
        {"x = 10, y = 2, rule = B3/S23:T9,9\no!", "10 x 2, larger than the 9 x 9", EXIT_USAGE},
        {"x = 1, y = 1, rule = B3/S23:T9,9\n70o11$o!", "70 x 12, larger than the 9 x 9", EXIT_USAGE},
        {"x = 900000000, y = 900000000\no!", "bad:1: a torus of 900000512 x 900000512 is too large",
         EXIT_CANNOT_RUN},
        {"900000000o!", "is too large", EXIT_CANNOT_RUN},
        {"x = 99999999999999999999, y = 1\no!", "2^40", EXIT_USAGE},
        {"o$\n99999999999999999999o!", "bad:2: a run count is too large", EXIT_USAGE},
        {"x = -3, y = 3\no!", "the header must read", EXIT_USAGE},
        {"x = 3, y = 3\nbo$2bo$3", "ends inside a run", EXIT_USAGE},
        {"glider\nbo$2bo$3o!", "bad:1: 'g' has no meaning", EXIT_USAGE},
        {".O\n..O\nOQO\n", "bad:3: 'Q' in column 2", EXIT_USAGE},
        {" O\n  O\nOOO\n", "bad:2: blanks may be", EXIT_USAGE},
        {"#Life 1.06\n0 0\n", "#Life 1.06", EXIT_USAGE},
        {"#C nothing\n", "holds no pattern", EXIT_USAGE},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Error error = {0};
        Job job = load(file_of("bad", cases[i].text), 0, 0, &error);
        EXPECT(!job.input && error.code == cases[i].code && strstr(error.text, cases[i].words),
               "'%s' gives exit %d, '%s'", cases[i].text, error.code, error.text);
        free(job.input);
    }
}

static const char *checksum_of(json_t *record) {
    const char *checksum = json_string_value(json_object_get(json_object_get(record, "result"), "checksum"));
    return checksum ? checksum : "none";
}

/* A soup that is saved, read and run on must end as one that was never saved. */
TEST(saved_grids_run_on_as_if_never_saved) {
    FOR_EACH_BACKEND(backend) {
        for (int trial = 0; trial < 8; trial++) {
            char job[64];
            snprintf(job, sizeof job, "life --backend %s --size %ldx%ld", backend_names[backend],
                     random_between(3, 300), random_between(3, 90));
            const char *path = file_of(trial % 2 ? "saved.cells" : "saved.RLE", "");
            int64_t steps = random_between(1, 60);
            EXPECT_VERIFIED("%s --steps %ld --output %s", job, steps, path);
            const char *resumed = checksum_of(EXPECT_VERIFIED("%s --steps 2 --input %s", job, path));
            const char *direct = checksum_of(EXPECT_VERIFIED("%s --steps %ld", job, steps + 2));
            EXPECT(strcmp(resumed, direct) == 0, "%s through %s: %s, not %s", job, path, resumed, direct);
        }
    }
}
