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
enum { SLICED_COLUMNS = 1 }; /* its index of SLICED_TILE_COLUMNS */

typedef struct {
    int64_t slots, scales;
} SideOffsets;

typedef struct {
    Split split; /* without its pointers */
    SideOffsets a, b;
    int64_t findings, tallies;
    Tiling fallback;
    Slices slices;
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

/* How a wgmma product is cut, and its seconds on an H100. */
typedef struct {
    int columns; /* an index into wgmma_columns */
    int slices;
    double seconds;
} Cut;

/* Narrow tiles load more for each column. Slices are written, and read again to be added. */
static Cut cut_of(const Plan *plan, Product product, int columns, int slices) {
    int64_t down = round_up(divide_up(product.m, TILE_ROWS), best_cluster(product)),
            width = wgmma_columns[columns];
    int64_t waves = divide_up(down * divide_up(product.n, width) * slices, plan->device->units);
    double seconds = (double)(waves * (width + (is_long(product) ? 56 : 24)) * product.k) / slices * 0.125e-9;
    if (slices > 1)
        seconds += 3e-6 * (double)waves + 2e-6 + (double)(product.m * product.n) * slices * 3e-12;
    return (Cut){columns, slices, seconds};
}

/* The best of those that the user's knobs allow. The mma form has no slices. */
static Cut best_cut(const Plan *plan, Product product) {
    Cut best = cut_of(plan, product, 0, 1);
    bool may_slice = plan->device->architecture == 90 && !plan_is_given(plan, "columns");
    for (int columns = 1; columns < COUNT_OF(wgmma_columns); columns++) {
        int most = may_slice && columns == SLICED_COLUMNS ? plan->device->units : 1;
        for (int slices = 1; slices <= most; slices++) {
            Cut cut = cut_of(plan, product, columns, slices);
            best = cut.seconds < best.seconds ? cut : best;
        }
    }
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
    double entries = (double)(product.m + product.n) * (double)product.k;
    double split = 12e-6 + entries * 4.5e-12 + best_cut(plan, product).seconds;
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
    Cut cut = best_cut(plan, product);
    split->slices = mm_choose_slices(plan, cut.slices);
    split->b.tile_lines =
        wgmma_columns[plan_choice(plan, "columns", split->slices > 1 ? SLICED_COLUMNS : cut.columns)];
    if (split->slices > 1 && split->b.tile_lines != SLICED_TILE_COLUMNS)
        error_set(plan->error, EXIT_USAGE, "slices go with columns=%d only", SLICED_TILE_COLUMNS);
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
    Split split = {.slices = 1};
    bool hopper = plan->device->architecture == 90;
    split.a = (Side){NULL, NULL, NULL, (int)product.m, TILE_ROWS};
    split.b = (Side){NULL, NULL, NULL, (int)product.n, MMA_TILE_COLUMNS};
    split.k = (int)product.k;
    split.groups = (int)divide_up(product.k, GROUP_TERMS);
    split.band = (int)min64(plan_number(plan, "band", 12), 1 << 20);
    int form = plan_choice(plan, "form", hopper ? FORM_WGMMA : FORM_MMA);
    Launch multiply = form == FORM_WGMMA ? plan_wgmma(plan, product, &split) : mm_mma_launch(split);
    Launch pack = mm_pack_launch(split);
    pack.overlap = multiply.overlap = true;

    Launch survey = mm_survey_launch(split, plan->device->units);
    plan_launch(plan, survey);
    plan_launch(plan, pack);
    plan_launch(plan, multiply);
    detail->fallback = mm_usual_tiling(plan);
    detail->fallback.slices = split.slices;
    plan->launches[mm_plan_tiled(plan, detail->fallback)].overlap = true;
    detail->slices = mm_plan_slices(plan, split.slices);
    detail->a = plan_side(plan, split.a, split.groups, TILE_ROWS * max64(multiply.cluster, 1));
    detail->b = plan_side(plan, split.b, split.groups, split.b.tile_lines);
    detail->findings = plan_scratch(plan, sizeof(Findings));
    detail->tallies =
        plan_scratch(plan, survey.grid.y > 1 ? volume(survey.grid) * SURVEY_LINES * TALLY_BYTES : 0);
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
    place_side(&split.a, run->buffers[MM_A], run->scratch, detail->a);
    place_side(&split.b, run->buffers[MM_B], run->scratch, detail->b);
    split.c = mm_slices_target(run, detail->slices);
    split.tallies = run->scratch + detail->tallies;
    split.findings = (Findings *)(run->scratch + detail->findings);

    run_phase(run, "survey");
    device_fill(run->device, split.findings, 0, sizeof(Findings), run->error);
    run_launch(run, SURVEY, &split);
    run_phase(run, "pack");
    run_launch(run, PACK, &split);
    run_phase(run, "product");
    run_launch(run, PRODUCT, &split);
    mm_run_tiled(run, FALLBACK, detail->fallback, split.c, &split.findings->recipe.holds);
    mm_add_slices(run, detail->slices);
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
