/* LIFE's tuned kernels at the sizes where their paths part, and its verifier for class U. */
#include <stdlib.h>
#include <string.h>

#include "../../LIFE/problem.h"
#include "unit.h"

TEST(the_first_generation_of_class_s_is_the_published_one) {
    uint64_t population = 0, checksum = 0;
    for (int64_t row = 0; row < 190; row++)
        for (int64_t column = 0; column < 256; column++)
            if (generated_word(250, row, column / 64) >> column % 64 & 1) {
                population++;
                checksum += checksum_term((uint64_t)(row * 250 + column));
            }
    EXPECT(population == 23685 && checksum == UINT64_C(0x17d42b56e80dfa42), "population %lu, checksum %lx",
           population, checksum);
}

/* Around the ends of a word, a square, a CPU patch and the march's shortest line; narrow and flat. */
static const char *const edge_sizes[] = {"3x3",     "31x7",     "32x64",   "33x5003", "5003x33", "64x3",
                                         "65x130",  "1023x41",  "1024x40", "1025x39", "8191x35", "8192x150",
                                         "8193x18", "20481x19", "41003x9", "3x9001"};

TEST(the_cpu_is_right_at_every_depth_and_cut) {
    for (int i = 0; i < COUNT_OF(edge_sizes); i++) {
        EXPECT_VERIFIED("life --backend cpu --size %s --steps %ld", edge_sizes[i], random_between(1, 140));
        EXPECT_VERIFIED(
            "life --backend cpu --size %s --steps %ld --set depth=%ld --set lines=%ld --threads %ld",
            edge_sizes[i], random_between(20, 70), random_between(1, 24), random_between(5, 60),
            random_between(1, 3));
    }
    /* Rings of one to five bands, odd and even, with rounds shorter and longer than a wave. */
    for (int trial = 0; trial < 12; trial++) {
        int64_t depth = random_between(1, 30), band = 2 * depth + random_between(1, 9);
        EXPECT_VERIFIED(
            "life --backend cpu --size %ldx%ld --steps %ld --set depth=%ld --set lines=%ld --threads %d",
            random_between(900, 20000), band * random_between(1, 5), random_between(1, 70), depth,
            band + trial % 2, 1 + trial % 2);
    }
    EXPECT_VERIFIED("life --backend cpu --size 20500x7 --steps 130 --set depth=128");
    EXPECT_REFUSED(EXIT_USAGE, "128 at most", "life --backend cpu --set depth=129");
}

TEST(every_gpu_kernel_is_right_in_every_launch_shape) {
    static const char *const kernels[] = {"march", "tile12", "tile20", "tile32", "tile48"};
    if (skip_without_gpu())
        return;
    for (int i = 0; i < COUNT_OF(edge_sizes); i++)
        for (int kernel = 0; kernel < COUNT_OF(kernels); kernel++)
            EXPECT_VERIFIED(
                "life --backend cuda --size %s --steps %ld --set kernel=%s --block %ld --set warps=%ld",
                edge_sizes[i], random_between(8, 70), kernels[kernel], 32 * random_between(1, 6),
                random_between(1, 9));
    EXPECT_VERIFIED("life --backend cuda --class W --set kernel=march");
    EXPECT_VERIFIED("life --backend cuda --size 20011x3001 --steps 203");
    EXPECT_REFUSED(EXIT_USAGE, "whole warps", "life --backend cuda --block 48");
    EXPECT_REFUSED(EXIT_USAGE, "8 generations", "life --backend cuda --steps 7 --set kernel=march");
}

static void expect_caught(const char *fault, const char *job, const char *words) {
    setenv("GRIDMARK_FAULT", fault, 1);
    EXPECT_REFUSED(EXIT_WRONG, words, "life %s", job);
    unsetenv("GRIDMARK_FAULT");
}

TEST(the_plain_computation_rejects_faults) {
    FOR_EACH_BACKEND(backend) {
        const char *job = backend == BACKEND_CPU ? "--backend cpu --size 131x77 --steps 9"
                                                 : "--backend cuda --size 131x77 --steps 9";
        expect_caught("one-cell", job, "the grid has population");
        expect_caught("swapped-rows", job, "the grid has population");
        expect_caught("last-bit", job, "past the last column");
    }
}

/* So large a grid is checked in windows. A lone glider must be inside one of them. */
TEST(windows_take_in_the_seams_and_the_live_cells) {
    const char glider[] = "x = 9000, y = 9000\n700$700bo$701bo$699b3o!";
    const char *path = temporary_file("far.rle", glider, sizeof glider - 1);
    char job[512];
    snprintf(job, sizeof job, "--backend cpu --input %s --size 12001x9001 --steps 128", path);
    EXPECT_VERIFIED("life %s", job);
    expect_caught("no-generations", job, "the window at row 4");
    expect_caught("last-cell", job, "the window at row 8745, column 11745");
}

/* The first cone wraps around the grid's width for its early generations, and the second around its height.
 */
TEST(light_cones_narrow_to_their_windows) {
    static const char *const sizes[] = {"701x150001", "150001x701"};
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        json_t *record = EXPECT_VERIFIED("life --backend cpu --size %s --steps 131", sizes[i]);
        const char *against = json_string_value(json_object_get(record, "against"));
        EXPECT(against && strstr(against, "4 windows"), "%s was checked against %s", sizes[i], against);
    }
}
