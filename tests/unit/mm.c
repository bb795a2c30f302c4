/* MM's blocks, and its kernels under every knob at sizes that leave ragged edges. */
#include <math.h>
#include <string.h>

#include "../../MM/problem.h"
#include "unit.h"

static double result_of(json_t *record, const char *key) {
    return json_number_value(json_object_get(json_object_get(record, "result"), key));
}

static bool method_has(json_t *record, const char *words) {
    const char *method = json_string_value(json_object_get(record, "method"));
    return method && strstr(method, words);
}

TEST(mm_blocks_cover_every_entry_once) {
    enum { MOST = 40 };
    for (int trial = 0; trial < 200; trial++) {
        int64_t rows = random_between(1, MOST), columns = random_between(1, MOST), wrong = 0;
        Shape grain = shape_of(random_between(1, 5), random_between(1, 5), 1);
        int count = (int)random_between(1, 18), owners[MOST][MOST] = {0};
        for (int index = 0; index < count; index++) {
            Block block = mm_cut(rows, columns, grain, count, index);
            for (int64_t i = 0; i < block.rows.extent * block.columns.extent; i++)
                owners[block.rows.offset + i / block.columns.extent]
                      [block.columns.offset + i % block.columns.extent]++;
        }
        for (int i = 0; i < MOST * MOST; i++)
            wrong += owners[i / MOST][i % MOST] != (i / MOST < rows && i % MOST < columns);
        EXPECT(wrong == 0, "%ld x %ld in %d blocks", rows, columns, count);
    }
}

TEST(mm_blocks_are_as_square_as_can_be) {
    Shape one = {1, 1, 1};
    Block square = mm_cut(8192, 8192, one, 16, 6), tall = mm_cut(9000, 10, one, 6, 5);
    EXPECT(square.rows.offset == 2048 && square.rows.extent == 2048 && square.columns.offset == 4096,
           "square");
    EXPECT(tall.rows.offset == 7500 && tall.columns.extent == 10, "tall");
}

TEST(mm_reports_its_sum_norm_and_error) {
    FOR_EACH_BACKEND(backend) {
        json_t *record =
            EXPECT_VERIFIED("mm --backend %s --class W --precision fp64", backend_names[backend]);
        EXPECT(fabs(result_of(record, "sum") + 1476.8717332187) < 1e-8, "sum %.15g",
               result_of(record, "sum"));
        EXPECT(fabs(result_of(record, "frobenius") - 10534.7263183589) < 1e-8, "norm");
        for (int bits = 32; bits <= 64; bits += 32) {
            record = EXPECT_VERIFIED("mm --backend %s --variant baseline --precision fp%d",
                                     backend_names[backend], bits);
            EXPECT(fabs(result_of(record, "error_rms") - 0.41) < 0.03, "error %g",
                   result_of(record, "error_rms"));
        }
    }
}

TEST(mm_cpu_blocking_may_be_anything) {
    for (int trial = 0; trial < 16; trial++)
        EXPECT_VERIFIED("mm --backend cpu --size %ldx%ldx%ld --precision fp%d --threads %ld --set rows=%ld "
                        "--set columns=%ld --set depth=%ld",
                        random_between(1, 90), random_between(1, 150), random_between(1, 150),
                        32 << trial % 2, random_between(1, 6), random_between(1, 40), random_between(1, 80),
                        random_between(1, 50));
}

TEST(mm_cpu_slices_and_forms_may_be_anything) {
    static const char *const forms[] = {"tiles --set depth", "dots --set depth", "rows --set columns"};
    for (int trial = 0; trial < 48; trial++) {
        int64_t threads = random_between(1, 7);
        EXPECT_VERIFIED("mm --backend cpu --size %ldx%ldx%ld --precision fp%d --threads %ld --set slices=%ld "
                        "--set form=%s=%ld",
                        random_between(1, 40), random_between(1, 130), random_between(7, 400),
                        32 << trial % 2, threads, random_between(1, threads), forms[trial % 3],
                        random_between(1, 150));
    }
    EXPECT_REFUSED(EXIT_USAGE, "slices is 2 at most", "mm --backend cpu --threads 2 --set slices=3");
}

TEST(mm_thin_products_are_right) {
    static const char *const sizes[] = {"1x1x70001", "5000x1x3", "1x5000x3", "64x64x4100", "300x300x1"};
    FOR_EACH_BACKEND(backend)
        for (int i = 0; i < COUNT_OF(sizes); i++)
            EXPECT_VERIFIED("mm --backend %s --size %s", backend_names[backend], sizes[i]);
}

TEST(mm_tiled_is_right_in_every_shape) {
    static const char *const entries[] = {"4x4", "8x8", "4x4 --precision fp64", "8x8 --precision fp64"};
    if (skip_without_gpu())
        return;
    for (int i = 0; i < 8 * COUNT_OF(entries); i++) {
        int64_t grain = i / 4 % 2 ? 4 : 1;
        EXPECT_VERIFIED(
            "mm --variant tiled --size %ldx%ldx%ld --block %d --set depth=%d --set band=2 --set entries=%s",
            random_between(1, 400), random_between(1, 600 / grain) * grain,
            random_between(1, 100 / grain) * grain, 128 << i % 2, 8 << i / 2 % 2, entries[i / 8]);
    }
}

TEST(mm_portable_split_is_right) {
    if (skip_without_gpu())
        return;
    for (int trial = 0; trial < 6; trial++) {
        json_t *record =
            EXPECT_VERIFIED("mm --size %ldx%ldx%ld --set form=mma --set band=2", random_between(1, 700),
                            random_between(1, 700), random_between(256, 900));
        EXPECT(method_has(record, "3 x fp16") && result_of(record, "error_rms") < 0.41, "trial %d", trial);
    }
    EXPECT_REFUSED(EXIT_USAGE, "for fp32", "mm --precision fp64 --set path=split");
}

/* With four blocks, each takes several tiles. The long products mix brief and full groups. */
TEST(mm_hopper_split_is_right_in_every_shape) {
    static const int columns[] = {64, 128, 192, 208};
    if (skip_without_gpu() || run_job("mm --set form=wgmma").error.code == EXIT_CANNOT_RUN)
        return;
    for (int i = 0; i < 4 * COUNT_OF(columns); i++) {
        bool brief = i % 2;
        json_t *record = EXPECT_VERIFIED(
            "mm --size %ldx%ldx%ld --grid 4 --set band=3 --set cluster=%d --set columns=%d",
            random_between(64, 900), random_between(64, 700),
            brief ? random_between(4000, 6000) : random_between(256, 900), 1 + i / 2 % 2, columns[i / 4]);
        EXPECT(method_has(record, brief ? "int8" : "3 x fp16 split") && result_of(record, "error_rms") < 0.41,
               "trial %d: error %g", i, result_of(record, "error_rms"));
    }
}

/* Some slices are empty. The long products mix brief and full groups, and their survey is in slices too. */
TEST(mm_gpu_slices_may_be_anything) {
    if (skip_without_gpu())
        return;
    for (int trial = 0; trial < 16; trial++)
        EXPECT_VERIFIED(
            "mm --variant tiled --size %ldx%ldx%ld --precision fp%d --set entries=%s --set slices=%ld",
            random_between(1, 200), random_between(1, 50) * (trial / 4 % 2 ? 4 : 1),
            random_between(1, 300) * (trial / 4 % 2 ? 4 : 1), 32 << trial % 2, trial / 2 % 2 ? "4x4" : "8x8",
            random_between(2, 70));
    EXPECT_REFUSED(EXIT_USAGE, "1024 at most", "mm --variant tiled --set slices=1025");
    if (run_job("mm --set form=wgmma").error.code == EXIT_CANNOT_RUN)
        return;
    for (int trial = 0; trial < 12; trial++) {
        json_t *record = EXPECT_VERIFIED("mm --size %ldx%ldx%ld --set cluster=%d --set slices=%ld",
                                         random_between(64, 500), random_between(64, 500),
                                         trial % 3 ? random_between(4000, 9000) : random_between(256, 900),
                                         1 + trial % 2, random_between(2, 40));
        EXPECT(method_has(record, "split on tensor") && result_of(record, "error_rms") < 0.41,
               "trial %d: error %g", trial, result_of(record, "error_rms"));
    }
    EXPECT(method_has(EXPECT_VERIFIED("mm --size 130x70x150 --set slices=3"), "plain fp32"),
           "too few terms to split");
    EXPECT_REFUSED(EXIT_USAGE, "columns=128 only", "mm --set slices=2 --set columns=64");
}

/* More terms than one run of integer sums may take. */
TEST(mm_split_takes_very_long_products) {
    if (!skip_without_gpu())
        EXPECT(method_has(EXPECT_VERIFIED("mm --size 9x7x200001 --set path=split"), "split on tensor"),
               "no split");
}

TEST(mm_classes_keep_to_sgemms_error) {
    if (skip_without_gpu())
        return;
    for (const char *name = "WAB"; *name; name++) {
        json_t *record = EXPECT_VERIFIED("mm --class %c", *name);
        EXPECT(method_has(record, "split on tensor") && result_of(record, "error_rms") <= 0.41,
               "class %c: error %g", *name, result_of(record, "error_rms"));
    }
}
