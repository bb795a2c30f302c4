/* Each thread multiplies one block of C through packed copies of its own, so threads never wait for each
 * other and their packed data stays in their own caches and memory. Where C is small and K long, teams of
 * threads each take a slice of K, and their products are added up at the end. */
#include "tuned_cpu.h"

#include <math.h>

enum { FORM_TILES, FORM_DOTS, FORM_ROWS };
enum { FLAT = 4 }; /* rows of C */

typedef struct {
    int form, slices;
    Shape grain; /* of the threads' blocks, in entries */
    Blocking blocking;
    int64_t a_bytes, thread_bytes;
    int64_t partials; /* in the scratch: a C for each slice but the first */
} Tuning;

static const Knob knobs[] = {
    ISA_KNOB,
    {"form", KNOB_CHOICE, "tiles,dots,rows", "form",
     "packed tiles; dot products for a narrow C; sums of rows for a flat one"},
    {"slices", KNOB_NUMBER, "1,2,4,8,16", "slices", "parts of K that teams of threads sum side by side"},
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

/* By a thread's time, in multiply-adds of a lane. Packing an entry, or adding one up, takes about MOVE of
 * them. */
static int best_slices(Product product, Shape grain, int threads) {
    const double MOVE = 48, MEETING = 2e5;
    int best = 1;
    double least = INFINITY;
    for (int slices = 1; slices <= min64(threads, product.k); slices++) {
        Block block = mm_cut(product.m, product.n, grain, threads / slices, 0);
        double rows = (double)round_up(block.rows.extent, grain.y),
               columns = (double)round_up(block.columns.extent, grain.x);
        double time = (rows * columns + MOVE * (rows + columns)) * (double)product.k / slices;
        if (slices > 1)
            time += MEETING + 4 * MOVE * (double)(product.m * product.n) * slices / threads;
        if (time < 0.95 * least) {
            least = time;
            best = slices;
        }
    }
    return best;
}

static int64_t cached_bytes(const Device *device) {
    return min64(max64(device->l2_bytes / 2, 128 << 10), 768 << 10);
}

/* Each returns the bytes of packed B. */
static int64_t plan_tiles(Plan *plan, Tuning *tuning, Block largest, int64_t terms, int64_t bytes) {
    Shape tile = tuning->grain;
    int64_t depth = even_step(terms, plan_number(plan, "depth", 512), CACHE_LINE / bytes);
    int64_t fitting = max64(cached_bytes(plan->device) / (depth * bytes) / tile.x, 1) * tile.x;
    int64_t columns = even_step(largest.columns.extent, plan_number(plan, "columns", fitting), tile.x);
    int64_t rows = even_step(largest.rows.extent, plan_number(plan, "rows", 2048), tile.y);
    tuning->blocking = (Blocking){rows, columns, depth};
    tuning->a_bytes = rows * depth * bytes;
    return depth * columns * bytes;
}

static int64_t plan_dots(Plan *plan, Tuning *tuning, Block largest, int64_t terms, int64_t bytes) {
    int64_t columns = largest.columns.extent;
    int64_t fitting = max64(cached_bytes(plan->device) / 4 / (columns * bytes), 256);
    tuning->blocking.depth = even_step(terms, plan_number(plan, "depth", fitting), CACHE_LINE / bytes);
    return columns * (tuning->blocking.depth * bytes + CACHE_LINE);
}

static int64_t plan_rows(Plan *plan, Tuning *tuning, Block largest, int64_t terms, int64_t bytes) {
    (void)terms;
    int64_t fitting = cached_bytes(plan->device) / 16 / bytes;
    tuning->blocking.columns =
        even_step(largest.columns.extent, plan_number(plan, "columns", fitting), tuning->grain.x);
    return 0;
}

/* Knobs that only tiles have ask for tiles. */
static int usual_form(const Plan *plan, Product product, Shape tile, int64_t lanes) {
    if (plan_is_given(plan, "rows"))
        return FORM_TILES;
    if (2 * product.n <= tile.x && product.k >= 2 * lanes * product.n && !plan_is_given(plan, "columns"))
        return FORM_DOTS;
    return product.m <= FLAT && product.n >= 4 * tile.x && !plan_is_given(plan, "depth") ? FORM_ROWS
                                                                                         : FORM_TILES;
}

static void plan_tuned(Plan *plan) {
    static __typeof__(plan_tiles) *const plans[] = {plan_tiles, plan_dots, plan_rows};
    Tuning *tuning = PLAN_DETAIL(Tuning, plan);
    Product product = mm_shape(plan->job);
    plan_isa(plan);
    int threads = plan->device->threads, vector_bytes = isa_vector_bytes(plan->isa);
    int64_t bytes = real_bytes(product.fp64), lanes = vector_bytes / bytes;
    Shape tile = shape_of(TILE_VECTORS(vector_bytes) * lanes, TILE_HEIGHT(vector_bytes), 1);
    tuning->form = plan_choice(plan, "form", usual_form(plan, product, tile, lanes));
    tuning->grain = tuning->form == FORM_DOTS ? shape_of(DOT_COLUMNS, DOT_ROWS, 1) : tile;

    int64_t slices = plan_number(plan, "slices", best_slices(product, tuning->grain, threads));
    if (slices > min64(threads, product.k)) {
        error_set(plan->error, EXIT_USAGE, "slices is %ld at most here: each needs a thread and a term",
                  min64(threads, product.k));
        return;
    }
    tuning->slices = (int)slices;
    Block largest = mm_cut(product.m, product.n, tuning->grain, threads / tuning->slices, 0);
    int64_t b_bytes = plans[tuning->form](plan, tuning, largest, divide_up(product.k, slices), bytes);
    tuning->thread_bytes = round_up(tuning->a_bytes + b_bytes, 4096);
    plan_scratch(plan, tuning->thread_bytes * threads);
    tuning->partials = plan_scratch(plan, (slices - 1) * product.m * product.n * bytes);
}

static Share share_of(const Run *run, const Tuning *tuning, int team, int thread) {
    Product product = mm_product(run);
    int slice = thread / team;
    if (slice > 0)
        product.c = run->scratch + tuning->partials + (slice - 1) * run->plan->buffers[MM_C].bytes;
    char *packed = run->scratch + thread * tuning->thread_bytes;
    return (Share){product,
                   mm_cut(product.m, product.n, tuning->grain, team, thread % team),
                   part_of(product.k, tuning->slices, slice),
                   tuning->blocking,
                   packed,
                   packed + tuning->a_bytes};
}

static void add_slices(Product product, const void *partials, int slices) {
    int64_t entries = product.m * product.n;
#pragma omp parallel for schedule(static)
    for (int64_t entry = 0; entry < entries; entry++) {
        double sum = real_at(product.c, entry, product.fp64);
        for (int slice = 0; slice < slices - 1; slice++)
            sum += real_at(partials, slice * entries + entry, product.fp64);
        set_real(product.c, entry, product.fp64, sum);
    }
}

static void run_tuned(Run *run) {
    const Tuning *tuning = PLAN_DETAIL(const Tuning, run->plan);
    Isa isa = run->plan->isa;
    void (*const forms[])(const Share *) = {ISA_PICK(mm_multiply_tiles, isa), ISA_PICK(mm_multiply_dots, isa),
                                            ISA_PICK(mm_multiply_rows, isa)};
    int team = run->device->threads / tuning->slices;
#pragma omp parallel for schedule(static, 1)
    for (int thread = 0; thread < team * tuning->slices; thread++) {
        Share share = share_of(run, tuning, team, thread);
        forms[tuning->form](&share);
    }
    if (tuning->slices > 1)
        add_slices(mm_product(run), run->scratch + tuning->partials, tuning->slices);
}

const Variant mm_tuned_cpu = {
    .name = "tuned",
    .backend = BACKEND_CPU,
    .summary = "packed blocks and a register tile",
    .knobs = knobs,
    .plan = plan_tuned,
    .run = run_tuned,
    .method = mm_plain_method,
};
