/* The textbook kernel: a thread for each entry of C, reading its row and its column from memory. */
#include "harness/mapping.h"
#include "problem.h"

/* Terms are loaded eight at a time, as nvcc arranges by itself only for 32-bit indices. */
enum { BATCH = 8 };

#define DEFINE_ENTRY(name, Real)                                                                             \
    PORTABLE void name(const Product *product, Shape entry) {                                                \
        const Real *a = (const Real *)product->a + entry.y * product->k, *end = a + product->k;              \
        const Real *b = (const Real *)product->b + entry.x;                                                  \
        Real sum = 0, column[BATCH];                                                                         \
        for (; end - a >= BATCH; a += BATCH) {                                                               \
            for (int k = 0; k < BATCH; k++, b += product->n)                                                 \
                column[k] = *b;                                                                              \
            for (int k = 0; k < BATCH; k++)                                                                  \
                sum += a[k] * column[k];                                                                     \
        }                                                                                                    \
        for (; a < end; a++, b += product->n)                                                                \
            sum += *a * *b;                                                                                  \
        ((Real *)product->c)[entry.y * product->n + entry.x] = sum;                                          \
    }

DEFINE_ENTRY(fp32_entry, float)
DEFINE_ENTRY(fp64_entry, double)

KERNEL(mm_entries, Product) {
    Shape entry;
    if (map_tile(place, args->m, args->n, &entry)) {
        if (args->fp64)
            fp64_entry(args, entry);
        else
            fp32_entry(args, entry);
    }
}

#if HOST_PASS

static const Knob knobs[] = {
    {"grid", KNOB_SHAPE, "16x16,32x32,64x64,256x256", "product", "blocks; launched again until C is covered"},
    {"block", KNOB_SHAPE, "2x2,4x4,8x8,16x16,32x8,32x32", "product", "threads in a block, columns x rows"},
    {0},
};

static void plan_baseline(Plan *plan) {
    Product product = mm_shape(plan->job);
    Shape block = plan_shape(plan, "block", shape_of(16, 16, 1));
    Shape grid = plan_shape(plan, "grid", covering_grid(shape_of(product.n, product.m, 1), block));
    plan_launch(plan, (Launch){.name = "product", .kernel = &mm_entries, .grid = grid, .block = block});
}

static void run_baseline(Run *run) {
    Product product = mm_product(run);
    run_cover(run, 0, &product, shape_of(0, 0, 0), shape_of(product.n, product.m, 1));
}

ON_BOTH_BACKENDS(mm_baseline, .name = "baseline", .summary = "a thread an entry, under the tile mapping",
                 .knobs = knobs, .plan = plan_baseline, .run = run_baseline);

#endif
