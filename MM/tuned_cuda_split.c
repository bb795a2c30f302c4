/* Plans and queues the split product: survey, pack, product, and the fp32 kernel in case the split cannot
 * hold the input. The device decides which of the last two works, so the host never waits. */
#include "tuned_cuda_split.h"

#if HAVE_CUDA

#include <math.h>

#include "tuned_cuda.h"

enum { SURVEY, PACK, PRODUCT, FALLBACK }; /* the launches */
enum { FORM_WGMMA, FORM_MMA };
enum { CORRECTIONS_AUTO, CORRECTIONS_FP16 };

static const int wgmma_columns[] = {64, 128, 192, 208};

typedef struct {
    int64_t slots, scales;
} SideOffsets;

typedef struct {
    Split split; /* without its pointers */
    SideOffsets a, b;
    int64_t findings;
    Tiling fallback;
} SplitPlan;

/* Brief groups multiply faster, so a product long enough to have them depends more on its loads. */
static bool is_long(Product product) {
    return product.k > 2500;
}

/* A cluster pads the rows to an even number of tiles. */
static int best_cluster(Product product) {
    int64_t down = divide_up(product.m, TILE_ROWS);
    return down % 2 == 0 || down > (is_long(product) ? 4 : 16) ? 2 : 1;
}

/* The time of a wgmma product, in units of one column of one tile. Narrow tiles load more for each. */
static double wgmma_cost(const Plan *plan, Product product, int columns) {
    int64_t down = round_up(divide_up(product.m, TILE_ROWS), best_cluster(product));
    int64_t waves = divide_up(down * divide_up(product.n, columns), plan->device->units);
    return (double)waves * (columns + (is_long(product) ? 56 : 24));
}

static int best_columns(const Plan *plan, Product product) {
    int best = 0;
    for (int i = 1; i < COUNT_OF(wgmma_columns); i++)
        if (wgmma_cost(plan, product, wgmma_columns[i]) < wgmma_cost(plan, product, wgmma_columns[best]))
            best = i;
    return best;
}

enum { MOST_TERMS = 65535 * GROUP_TERMS, MOST_LINES = 1 << 30 };

static bool can_split(Product product) {
    return !product.fp64 && product.k <= MOST_TERMS && max64(product.m, product.n) <= MOST_LINES;
}

/* Both times are in seconds of an H100; on another GPU, `gridmark tune` compares the paths. */
bool mm_split_pays(const Plan *plan) {
    Product product = mm_shape(plan->job);
    if (!can_split(product) || product.k < 256)
        return false;
    double terms = (double)product.k, entries = (double)(product.m + product.n) * terms;
    double columns = wgmma_cost(plan, product, wgmma_columns[best_columns(plan, product)]);
    double split = 12e-6 + fmax(entries * 4.5e-12, terms * 4e-9) + columns * terms * 0.125e-9;
    return split < 10e-6 + mm_flops(product) / 45e12;
}

static SideOffsets plan_side(Plan *plan, Side side, int groups, int64_t padded_to) {
    int64_t lines = round_up(side.lines, padded_to);
    return (SideOffsets){plan_scratch(plan, lines * 2 * groups * SLOT_BYTES),
                         plan_scratch(plan, lines * (int64_t)sizeof(float))};
}

static Launch plan_wgmma(Plan *plan, Product product, Split *split) {
    if (plan->device->architecture != 90)
        error_set(plan->error, EXIT_CANNOT_RUN,
                  "form=wgmma needs a Hopper GPU and a build with CUDA_ARCH=90");
    split->b.tile_lines = wgmma_columns[plan_choice(plan, "columns", best_columns(plan, product))];
    split->may_be_brief = plan_choice(plan, "corrections", CORRECTIONS_AUTO) == CORRECTIONS_AUTO;
    int cluster = 1 + plan_choice(plan, "cluster", best_cluster(product) - 1);
    return mm_wgmma_launch(*split, cluster,
                           (int)min64(plan_number(plan, "grid", plan->device->units), plan->device->units));
}

void mm_plan_split(Plan *plan) {
    SplitPlan *detail = PLAN_DETAIL(SplitPlan, plan);
    Product product = mm_shape(plan->job);
    if (!can_split(product)) {
        error_set(plan->error, EXIT_USAGE,
                  "the split and its knobs are for fp32, with K up to %d and M and N up to %d", MOST_TERMS,
                  MOST_LINES);
        return;
    }
    Split split = {0};
    bool hopper = plan->device->architecture == 90;
    split.a = (Side){NULL, NULL, NULL, (int)product.m, TILE_ROWS};
    split.b = (Side){NULL, NULL, NULL, (int)product.n, MMA_TILE_COLUMNS};
    split.k = (int)product.k;
    split.groups = (int)divide_up(product.k, GROUP_TERMS);
    split.band = (int)min64(plan_number(plan, "band", 12), 1 << 20);
    int form = plan_choice(plan, "form", hopper ? FORM_WGMMA : FORM_MMA);
    Launch multiply = form == FORM_WGMMA ? plan_wgmma(plan, product, &split) : mm_mma_launch(split);
    Launch pack = mm_pack_launch(split);
    pack.overlap = multiply.overlap = plan->device->architecture >= 90;

    plan_launch(plan, mm_survey_launch(split));
    plan_launch(plan, pack);
    plan_launch(plan, multiply);
    detail->fallback = mm_usual_tiling(plan);
    plan->launches[mm_plan_tiled(plan, detail->fallback)].overlap = pack.overlap;
    detail->a = plan_side(plan, split.a, split.groups, TILE_ROWS * max64(multiply.cluster, 1));
    detail->b = plan_side(plan, split.b, split.groups, split.b.tile_lines);
    detail->findings = plan_scratch(plan, sizeof(Findings));
    detail->split = split;
    plan->graph = true;
    /* The least that any recipe does, in fp16 products or their equal. */
    plan->demand.work *= split.may_be_brief && is_long(product) ? 2 : 3;
    plan->demand.pipe = PIPE_TENSOR_FP16;
}

static void place_side(Side *side, const void *entries, char *scratch, SideOffsets offsets) {
    side->entries = (const float *)entries;
    side->slots = scratch + offsets.slots;
    side->scales = (float *)(scratch + offsets.scales);
}

void mm_run_split(Run *run) {
    const SplitPlan *detail = PLAN_DETAIL(const SplitPlan, run->plan);
    Split split = detail->split;
    place_side(&split.a, run->buffers[BUFFER_A], run->scratch, detail->a);
    place_side(&split.b, run->buffers[BUFFER_B], run->scratch, detail->b);
    split.c = (float *)run->buffers[BUFFER_C];
    split.findings = (Findings *)(run->scratch + detail->findings);

    run_phase(run, "survey");
    device_fill(run->device, split.findings, 0, sizeof(Findings), run->error);
    run_launch(run, SURVEY, &split);
    run_phase(run, "pack");
    run_launch(run, PACK, &split);
    run_phase(run, "product");
    run_launch(run, PRODUCT, &split);
    mm_run_tiled(run, FALLBACK, detail->fallback, &split.findings->recipe.holds);
}

const char *mm_split_method(Run *run) {
    static char text[128];
    const SplitPlan *detail = PLAN_DETAIL(const SplitPlan, run->plan);
    Findings findings = {0};
    device_read(run->device, &findings, run->scratch + detail->findings, sizeof findings, run->error);
    if (!findings.recipe.holds)
        return "plain fp32, tiled: the input is too sparse or wide in range for the fp16 split";
    if (!findings.recipe.brief_groups)
        return "3 x fp16 split on tensor cores";
    snprintf(text, sizeof text, "split on tensor cores: fp16 + 2 x int8 for %d%% of K, 3 x fp16 for the rest",
             100 * findings.recipe.brief_groups / detail->split.groups);
    return findings.recipe.brief_groups < detail->split.groups ? text
                                                               : "fp16 + 2 x int8 split on tensor cores";
}

#endif
