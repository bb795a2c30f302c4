/* Each thread multiplies one block of C through packed copies of its own, so threads never wait for each
 * other and their packed data stays in their own caches and memory. */
#include "tuned_cpu.h"

typedef struct {
    Isa isa;
    Shape tile; /* in entries */
    Blocking blocking;
    int64_t a_bytes, thread_bytes;
} Tuning;

static const Knob knobs[] = {
    ISA_KNOB,
    {"rows", KNOB_NUMBER, "512,1024,4096", "product", "most rows of A that a thread packs at once"},
    {"columns", KNOB_NUMBER, "48,96,192,384,768", "product",
     "most columns of B packed at once, to stay in L2"},
    {"depth", KNOB_NUMBER, "128,256,384,512", "product", "most terms summed before C is updated"},
    {0},
};

/* The size of equal steps of about `most` at most that cover `total`, as a multiple of `grain`. */
static int64_t even_step(int64_t total, int64_t most, int64_t grain) {
    return round_up(divide_up(total, divide_up(total, min64(most, total))), grain);
}

static void plan_tuned(Plan *plan) {
    Tuning *tuning = PLAN_DETAIL(Tuning, plan);
    Product product = mm_shape(plan->job);
    int64_t bytes = real_bytes(product.fp64);
    tuning->isa = plan_isa(plan);
    int vector_bytes = isa_vector_bytes(tuning->isa);
    Shape tile = tuning->tile =
        shape_of(TILE_VECTORS(vector_bytes) * (vector_bytes / bytes), TILE_HEIGHT(vector_bytes), 1);

    Block largest = mm_cut(product.m, product.n, tile, plan->device->threads, 0);
    int64_t depth = even_step(product.k, plan_number(plan, "depth", 512), CACHE_LINE / bytes);
    int64_t cached_bytes = min64(max64(plan->device->l2_bytes / 2, 128 << 10), 768 << 10);
    int64_t fitting = max64(cached_bytes / (depth * bytes) / tile.x, 1) * tile.x;
    int64_t columns = even_step(largest.columns.extent, plan_number(plan, "columns", fitting), tile.x);
    int64_t rows = even_step(largest.rows.extent, plan_number(plan, "rows", 2048), tile.y);
    tuning->blocking = (Blocking){rows, columns, depth};
    tuning->a_bytes = rows * depth * bytes;
    tuning->thread_bytes = round_up(tuning->a_bytes + depth * columns * bytes, 4096);
    plan_scratch(plan, tuning->thread_bytes * plan->device->threads);
}

static void run_tuned(Run *run) {
    const Tuning *tuning = PLAN_DETAIL(const Tuning, run->plan);
    Product product = mm_product(run);
    int threads = run->device->threads;
#pragma omp parallel for schedule(static, 1)
    for (int thread = 0; thread < threads; thread++) {
        char *packed = run->scratch + thread * tuning->thread_bytes;
        Share share = {product, mm_cut(product.m, product.n, tuning->tile, threads, thread), tuning->blocking,
                       packed, packed + tuning->a_bytes};
        ISA_PICK(mm_multiply_share, tuning->isa)(&share);
    }
}

const Variant mm_tuned_cpu = {
    "tuned", BACKEND_CPU, "packed blocks and a register tile", knobs, plan_tuned, run_tuned, mm_plain_method};
