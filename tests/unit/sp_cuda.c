/* SP's tuned GPU variant: its tiles, both ways of copying them, long lines, and its memory. */
#include "harness/job.h"
#include "harness/plan.h"
#include "platform/control.h"
#include "unit.h"

#define TUNED "sp --backend cuda --variant tuned "

static const char *const copies[] = {"threads", "engine"};

static Device open_gpu(void) {
    Device device = {0};
    Error error = {0};
    EXPECT(device_open(&device, (DeviceChoice){BACKEND_CUDA, DEVICE_ANY, 0}, &error), "%s", error.text);
    return device;
}

static int ways_to_copy(void) {
    return open_gpu().architecture >= 90 ? 2 : 1;
}

TEST(any_tiles_verify_on_any_grid) {
    if (skip_without_gpu())
        return;
    for (int trial = 0, ways = ways_to_copy(); trial < 60; trial++) {
        int size[3], lines[3];
        for (int axis = 0; axis < 3; axis++) {
            size[axis] = (int)random_between(6, 40);
            lines[axis] = (int)random_between(1, 14);
        }
        int width = 2 * (int)random_between(1, 12), height = (int)random_between(1, 10);
        EXPECT_VERIFIED(TUNED
                        "--size %dx%dx%d --steps 3 --dt 0.001 --block %dx%d --set planes=%d --set x_lines=%d "
                        "--set y_lines=%d --set z_lines=%d --set copies=%s",
                        size[0], size[1], size[2], width, height, 1 + trial % 9, lines[0], lines[1], lines[2],
                        copies[trial % ways]);
    }
}

/* Halves of every remainder in the batches of rows; then tiles of several boxes, and lines too long for one.
 */
TEST(lines_of_any_length_verify) {
    static const int lengths[] = {6,  7,  8,  9,   10,  11,  12,   13,   17,
                                  18, 26, 35, 258, 259, 701, 1290, 2001, 3001};
    if (skip_without_gpu())
        return;
    for (int i = 0, ways = ways_to_copy(); i < COUNT_OF(lengths); i++)
        for (int axis = 0; axis < 3; axis++) {
            int size[3] = {7, 8, 9};
            size[axis] = lengths[i];
            EXPECT_VERIFIED(TUNED "--size %dx%dx%d --steps 2 --dt 0.0001 --set copies=%s", size[0], size[1],
                            size[2], copies[(i + axis) % ways]);
        }
}

TEST(a_block_takes_many_tiles_of_long_lines) {
    if (skip_without_gpu())
        return;
    EXPECT_VERIFIED(TUNED "--size 31x1400x45 --steps 2 --dt 0.0001 --set y_lines=4");
}

TEST(tiles_that_cannot_work_are_refused) {
    if (skip_without_gpu())
        return;
    EXPECT_REFUSED(EXIT_USAGE, "a block of 33x4x1", TUNED "--block 33x4");
    EXPECT_REFUSED(EXIT_USAGE, "a block of 32x32x1", TUNED "--block 32x32");
    EXPECT_REFUSED(EXIT_USAGE, "a block of 64x2x1", TUNED "--block 64x2");
    EXPECT_REFUSED(EXIT_USAGE, "x_lines must be 36 at most", TUNED "--set x_lines=37");
}

TEST(class_e_needs_15_doubles_a_point) {
    if (skip_without_gpu())
        return;
    const Device device = open_gpu();
    Error error = {0};
    Job job;
    Plan plan = {0};
    const Benchmark *sp = benchmark_named("sp", &error);
    if (job_outline(&job, sp, &(JobSpec){.class_name = "E"}, &error))
        plan_make(&plan, &job, &device, variant_named(sp, BACKEND_CUDA, "tuned", &error), &(Settings){0},
                  &error);
    double doubles = (double)plan_bytes(&plan) / sizeof(double) / (1020.0 * 1020 * 1020);
    EXPECT(doubles >= 15 && doubles < 15.05, "it needs %.3f. %s", doubles, error.text);
}
