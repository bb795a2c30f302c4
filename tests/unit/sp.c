/* SP's own checks, beyond those that hold for every variant. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../../SP/problem.h"
#include "unit.h"

static double norm_in(const json_t *record, const char *kind, size_t component) {
    return json_real_value(
        json_array_get(json_object_get(json_object_get(record, "result"), kind), component));
}

/* The classes are cubes, on which a mix-up of the axes' spacings cannot show. */
TEST(an_oblong_grid_gives_npbs_norms) {
    extern const Benchmark sp_benchmark;
    for (const Variant *const *variant = sp_benchmark.variants; *variant; variant++) {
        if (!have_backend((*variant)->backend))
            continue;
        json_t *record = EXPECT_VERIFIED("sp --backend %s --variant %s --size 17x23x41 --steps 30 --dt 0.001",
                                         backend_names[(*variant)->backend], (*variant)->name);
        double residual = norm_in(record, "residual", 0), error = norm_in(record, "error", 0);
        EXPECT(fabs(residual - 4032.103838359) < 1e-8 && fabs(error - 125.4970306679) < 1e-9,
               "%s gives %.13g and %.13g", (*variant)->name, residual, error);
    }
}

TEST(a_run_that_diverges_says_so) {
    FOR_EACH_BACKEND(backend) {
        EXPECT_REFUSED(EXIT_WRONG, "diverged", "sp --backend %s --size 36 --steps 60 --dt 0.1",
                       backend_names[backend]);
    }
}

/* Its norms are rounding noise, which no two implementations share. */
TEST(a_run_that_has_converged_verifies) {
    FOR_EACH_BACKEND(backend) {
        json_t *record =
            EXPECT_VERIFIED("sp --backend %s --size 6x6x40 --steps 1200 --dt 0.015", backend_names[backend]);
        double error = norm_in(record, "error", 4);
        EXPECT(error > 0 && error < 1e-13, "the error norm is %g", error);
    }
}

TEST(class_u_rejects_the_faults_too) {
    static const char *const faults[] = {"nan", "element", "corner", "untouched"};
    for (int i = 0; i < COUNT_OF(faults); i++) {
        setenv("GRIDMARK_FAULT", faults[i], 1);
        EXPECT_REFUSED(EXIT_WRONG, "should be", "sp --size 9x8x7 --steps 20 --dt 0.01");
        unsetenv("GRIDMARK_FAULT");
    }
}

TEST(a_thin_grid_has_a_time_and_no_rate) {
    json_t *record = EXPECT_VERIFIED("sp --size 6x6x100 --steps 2");
    EXPECT(json_object_get(record, "seconds") && !json_object_get(record, "mops"),
           "the record has a rate, or no time");
}

/* The last has more lines than the plain computation takes at once. */
TEST(long_lines_and_many_lines_are_right) {
    static const char *const sizes[] = {"1500x6x7", "7x1500x6", "6x7x1500", "251x250x6"};
    for (int i = 0; i < COUNT_OF(sizes); i++)
        EXPECT_VERIFIED("sp --backend cpu --size %s --steps 2 --dt 0.00001", sizes[i]);
}

/* With 6 planes: none left over, some shared, and more threads than planes. */
TEST(any_number_of_threads_shares_the_planes) {
    for (int threads = 3; threads <= 10; threads++)
        EXPECT_VERIFIED("sp --backend cpu --threads %d --size 21x19x8 --steps 3 --dt 0.002", threads);
}

TEST(a_dt_beyond_the_arithmetic_is_refused) {
    EXPECT_VERIFIED("sp --size 6 --steps 2 --dt 1e-100");
    EXPECT_REFUSED(EXIT_USAGE, "dt must be", "sp --size 6 --steps 2 --dt 1e-160");
}

static Error load_text(const char *text, Job *job) {
    Error error = {0};
    const char *path = temporary_file("inputsp.data", text, (int64_t)strlen(text));
    *job = (Job){0};
    bool loaded = sp_load(job, &(Sources){.files = &path, .file_count = 1}, &error);
    EXPECT(loaded != failed(&error), "no message, or a needless one, for: %s", text);
    return error;
}

static void expect_parameters(const char *text, int64_t steps, double dt, Shape size) {
    Job job;
    Error error = load_text(text, &job);
    EXPECT(!failed(&error) && job.steps == steps && job.dt == dt && job.size[0] == size.x &&
               job.size[1] == size.y && job.size[2] == size.z,
           "misread (%s): %s", error.text, text);
}

TEST(inputsp_is_fortran_list_input) {
    static const char *const texts[] = {
        "70   steps, not 400\n0.0025d0  dt; class B has 0.001d0\n9 9 11\n",
        "\xEF\xBB\xBF  70, steps\r\n2.5D-3\t! dt\r\n9,9, 11  grid",
        "\n+70\n\n  \n.0025/\n9\n9,\n11 12\nnotes\n",
        "70 steps\r25e-4 dt\r2*9 11\r",
    };
    for (int i = 0; i < COUNT_OF(texts); i++)
        expect_parameters(texts[i], 70, 0.0025, shape_of(9, 9, 11));
}

static const char *any_of(const char *const *choices, int count) {
    return choices[random_between(0, count - 1)];
}

TEST(inputsp_survives_a_round_trip) {
    static const char *const ends[] = {"\n", "\r\n", " 1 2 3\n", ", note\n\n", "! note\n"};
    static const char *const gaps[] = {" ", ",", " , ", "\t", "\n", ",\r\n"};
    for (int trial = 0; trial < 200; trial++) {
        int64_t steps = random_between(1, 100000);
        double dt = 1 / (double)random_between(1, 1000000);
        Shape size = shape_of(random_between(6, 9999), random_between(6, 99), random_between(6, 999));
        char number[32], text[256];
        snprintf(number, sizeof number, "%.16e", dt);
        *strchr(number, 'e') = "eEdD"[trial % 4];
        const char *end = any_of(ends, COUNT_OF(ends)), *gap = any_of(gaps, COUNT_OF(gaps));
        snprintf(text, sizeof text, "%ld%s%s%s%ld%s%ld%s%ld", steps, end, number, end, size.x, gap, size.y,
                 gap, size.z);
        expect_parameters(text, steps, dt, size);
    }
}

TEST(a_bad_inputsp_is_refused_by_line) {
    static const char *const cases[][2] = {
        {"", "the file ends before the number of steps"},
        {"0 for the default\n0.0\n0 timers\n", ":1: the number of steps must be"},
        {"1,000\n0.1\n9 9 9\n", ":1: the number of steps has a comma"},
        {"5\n1,5e-3\n9 9 9\n", ":2: dt has a comma"},
        {"5\n-0.1\n9 9 9\n", ":2: dt must be a positive number"},
        {"5\nnan\n9 9 9\n", ":2: dt must be a positive number"},
        {"5\n0.1\n9 9\n", ":3: the file ends before the third of three grid sizes"},
        {"5\n0.1\n9 points a side\n", ":3: the second of three grid sizes must be"},
        {"5\n0.1\n9,,9\n", ":3: expected the second"},
        {"5\n0.1\n9 5 9\n", ":3: the second of three grid sizes must be a whole number from 6"},
        {"5\n0.1\n3*2000000000\n", ":3: the grid has more than"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Job job;
        Error error = load_text(cases[i][0], &job);
        EXPECT(error.code == EXIT_USAGE && strstr(error.text, cases[i][1]), "'%s' lacks '%s'", error.text,
               cases[i][1]);
    }
}
