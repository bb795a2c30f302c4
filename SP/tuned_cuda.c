/* The tuned GPU variant: four kernels a step, each of which reads two fields once and writes one. */
#include "slabs.h"

#if HAVE_CUDA

#include "platform/cuda_check.h"
#include "tuned_cuda.h"

enum { RHS, XSOLVE, YSOLVE, ZSOLVE }; /* the launches */

enum {
    ALIGNMENT = 16,         /* doubles: a line of the cache */
    ALIASING_STRIDE = 1024, /* planes a multiple of this apart crowd zsolve onto few memory channels */
    STAGGER = 160,
    MOST_GRAPH_STEPS = 2000, /* a graph's size, and the time to build it, grow with the steps */
    LEAST_LOAN = 16          /* sheets */
};

typedef struct {
    int64_t change; /* R's place in the scratch memory */
    Shape rhs_tile;
    Tiling tilings[3];
    SpLoan loan;
    Copies copies;
} Detail;

static const Knob knobs[] = {
    {"copies", KNOB_CHOICE, "threads,engine", "copies", "what moves the tiles; the copy engine needs sm_90"},
    {"block", KNOB_SHAPE, "16x8,32x4,16x16,32x8,40x6,32x16", "rhs",
     "a block's points of a plane; even along x"},
    {"planes", KNOB_NUMBER, "1,4,8,16,32,64", "rhs", "planes that a block marches through"},
    {"x_lines", KNOB_NUMBER, "1,2,3,4,5,6,9,12", "xsolve", "lines that a block solves"},
    {"y_lines", KNOB_NUMBER, "1,2,3,4,6,8,12,16", "ysolve", "lines that a block solves"},
    {"z_lines", KNOB_NUMBER, "1,2,3,4,6,8,12,16", "zsolve", "lines that a block solves"},
    {0},
};

static Layout layout_of(const Job *job) {
    Part held = sp_held_planes(job);
    int64_t row = round_up(SP_COMPONENTS * job->size[0], ALIGNMENT), plane = row * job->size[1];
    if (plane % ALIASING_STRIDE == 0)
        plane += STAGGER;
    int64_t lead = row + ALIGNMENT - SP_COMPONENTS; /* with the row at the end, room for any halo */
    return (Layout){
        lead - held.offset * plane, {SP_COMPONENTS, row, plane, 1}, lead + plane * held.extent + row};
}

static void plan_tuned(Plan *plan) {
    const Job *job = plan->job;
    Detail *detail = PLAN_DETAIL(Detail, plan);
    plan->layout = layout_of(job);
    plan->graph = job->steps <= MOST_GRAPH_STEPS;
    detail->change = plan_scratch(plan, plan->layout.length * (int64_t)sizeof(double));
    int64_t rows = job->size[1] - 2;
    if (job->ranks > 1) {
        detail->loan = sp_plan_loan(plan, max64(LEAST_LOAN, divide_up(rows, 4 * job->ranks)), 0);
        rows = detail->loan.batch;
    }
    const bool has_engine = plan->device->architecture >= 90;
    detail->copies = (Copies)plan_choice(plan, "copies", has_engine ? BY_ENGINE : BY_THREADS);
    if (detail->copies == BY_ENGINE && !has_engine)
        error_set(plan->error, EXIT_CANNOT_RUN, "copies=engine needs a GPU, and a build, of sm_90 or later");
    if (failed(plan->error))
        return;
    detail->rhs_tile = sp_plan_rhs(plan, detail->copies);
    for (int axis = 0; axis < 3; axis++)
        detail->tilings[axis] =
            sp_plan_solve(plan, axis, axis == 2 ? rows : sp_slab(job).extent, detail->copies);
}

static double *change_of(const Run *run) {
    return (double *)(run->scratch + PLAN_DETAIL(const Detail, run->plan)->change);
}

typedef __typeof__(cuTensorMapEncodeTiled) MapEncoder;

/* The driver's function, found through the runtime so that the program needs no driver to start. */
static MapEncoder *map_encoder(Error *error) {
    void *function = NULL;
#if CUDART_VERSION >= 12050
    CUDA_OK(
        cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &function, 12000, cudaEnableDefault, NULL),
        error);
#else
    CUDA_OK(cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &function, cudaEnableDefault, NULL), error);
#endif
    return (MapEncoder *)function;
}

static void map_view(View *view, Error *error) {
    const cuuint64_t size[] = {(cuuint64_t)view->doubles, (cuuint64_t)view->rows, (cuuint64_t)view->sheets};
    const cuuint64_t strides[] = {(cuuint64_t)view->row_stride * sizeof(double),
                                  (cuuint64_t)view->sheet_stride * sizeof(double)};
    const cuuint32_t box[] = {(cuuint32_t)view->pitch, (cuuint32_t)view->box_rows, 1}, steps[] = {1, 1, 1};
    MapEncoder *encode = map_encoder(error);
    if (!encode ||
        encode(&view->map, CU_TENSOR_MAP_DATA_TYPE_FLOAT64, 3, view->array, size, strides, box, steps,
               CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
               CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) != CUDA_SUCCESS)
        error_set(error, EXIT_CANNOT_RUN, "the driver cannot describe SP's grid to the copy engine");
}

/* The view of a launch from `array` on: `extent` points, rows and sheets, in tiles of so many points and
 * rows. Rows run along x. Sheets follow each other along y for zsolve, and along z for the others. */
static View view_of(const Run *run, int launch, double *array, const Layout *layout, Shape extent,
                    Shape tile) {
    const Detail *detail = PLAN_DETAIL(const Detail, run->plan);
    const int64_t threads = run->plan->launches[launch].block.x, grain = 2 - tile.x % 2;
    View view = {.array = array};
    view.row_stride = layout->stride[launch == ZSOLVE ? 2 : 1];
    view.sheet_stride = layout->stride[launch == ZSOLVE ? 1 : 2];
    view.doubles = (int)(SP_COMPONENTS * round_up(extent.x, grain));
    view.rows = (int)extent.y;
    view.sheets = (int)extent.z;
    if (launch != RHS && detail->tilings[launch - XSOLVE].spill >= 0)
        return view;
    view.pitch = (int)(SP_COMPONENTS * tile.x);
    view.boxes = (int)divide_up(tile.y, BOX_LIMIT);
    view.box_rows = (int)tile.y / view.boxes;
    view.across = (int)min64(view.pitch / grain, threads);
    view.down = (int)threads / view.across;
    view.per_thread = 1 / (float)view.across;
    if (detail->copies == BY_ENGINE && launch != XSOLVE && grain == 2)
        map_view(&view, run->error);
    return view;
}

static RhsArgs rhs_args(const Run *run) {
    const Job *job = run->job;
    const Layout *layout = &run->plan->layout;
    const Shape tile = PLAN_DETAIL(const Detail, run->plan)->rhs_tile;
    const Part slab = sp_slab(job), held = sp_held_planes(job);
    const Shape interior = shape_of(job->size[0] - 2, job->size[1] - 2, slab.extent);
    const int64_t first = sp_index(layout, 1, 1, slab.offset), rim = 2 * SP_HALO;
    return (RhsArgs){view_of(run, RHS,
                             (double *)run->buffers[SP_STATE] + sp_index(layout, -1, -1, held.offset), layout,
                             shape_of(interior.x + rim, interior.y + rim, held.extent),
                             shape_of(tile.x + rim, tile.y + rim, 1)),
                     view_of(run, RHS, (double *)run->buffers[SP_FORCING] + first, layout, interior, tile),
                     view_of(run, RHS, change_of(run) + first, layout, interior, tile),
                     (int)held.offset,
                     (int)slab.offset,
                     (int)tile.z,
                     (int)tile.x,
                     (int)tile.y,
                     (int)divide_up(interior.x, tile.x),
                     (int)divide_up(interior.y, tile.y),
                     (int)rhs_stage_doubles(tile, SP_HALO),
                     (int)rhs_stage_doubles(tile, 0),
                     sp_scheme(job->size, job->dt)};
}

/* For the solves along `axis` in some sheets of two arrays that are laid out by `layout`. */
static SolveArgs solve_args(const Run *run, int axis, double *state, double *change, const Layout *layout,
                            Part sheets) {
    const Job *job = run->job;
    const Tiling tiling = PLAN_DETAIL(const Detail, run->plan)->tilings[axis];
    const int64_t first =
        axis == 2 ? sp_index(layout, 1, sheets.offset, 1) : sp_index(layout, 1, 1, sheets.offset);
    const Shape extent = shape_of(job->size[0] - 2, job->size[axis == 2 ? 2 : 1] - 2, sheets.extent);
    const int64_t padded = tiling.tile_points / tiling.tile_lines;
    const Shape tile =
        axis == 0 ? shape_of(padded, tiling.tile_lines, 1) : shape_of(tiling.tile_lines, padded, 1);
    return (SolveArgs){view_of(run, XSOLVE + axis, state + first, layout, extent, tile),
                       view_of(run, XSOLVE + axis, change + first, layout, extent, tile), tiling,
                       tiling.spill < 0 ? NULL : (double2 *)(run->scratch + tiling.spill),
                       sp_scheme(job->size, job->dt)};
}

static void solve(Run *run, int axis, SolveArgs args) {
    static const char *const phases[] = {"xsolve+ninvr", "ysolve+pinvr", "zsolve+tzetar+add"};
    run_phase(run, phases[axis]);
    run_launch(run, XSOLVE + axis, &args);
}

static void solve_borrowed(Run *run, int64_t sheets) {
    const SpLoan *loan = &PLAN_DETAIL(const Detail, run->plan)->loan;
    double *state = (double *)(run->scratch + loan->state), *change = (double *)(run->scratch + loan->r);
    solve(run, 2, solve_args(run, 2, state, change, &loan->layout, (Part){0, sheets}));
}

static void run_tuned(Run *run) {
    const Job *job = run->job;
    const RhsArgs rhs = rhs_args(run);
    SolveArgs solves[3];
    for (int axis = 0; axis < (job->ranks == 1 ? 3 : 2); axis++)
        solves[axis] = solve_args(run, axis, (double *)run->buffers[SP_STATE], change_of(run),
                                  &run->plan->layout, sp_share(job, sheet_axis(axis), job->rank));

    for (int64_t step = 0; step < job->steps && !failed(run->error); step++) {
        run_phase(run, "rhs+txinvr");
        run_launch(run, RHS, &rhs);
        solve(run, 0, solves[0]);
        solve(run, 1, solves[1]);
        if (job->ranks == 1) {
            solve(run, 2, solves[2]);
            continue;
        }
        sp_work_on_loan(run, &PLAN_DETAIL(const Detail, run->plan)->loan, change_of(run), SP_RETURN_STATE,
                        solve_borrowed);
        sp_refresh_halo(run);
    }
}

const Variant sp_tuned_cuda = {
    .name = "tuned",
    .backend = BACKEND_CUDA,
    .summary = "four fused kernels a step; whole lines are solved in shared memory",
    .knobs = knobs,
    .plan = plan_tuned,
    .run = run_tuned,
};

#endif
