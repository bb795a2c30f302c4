/* The line solves, each with the phases that follow it. A block copies a tile of whole lines into shared
 * memory, so that U and R are read once and R is written once. All its threads turn U into the matrices'
 * entries; a few warps eliminate; all apply the change of basis, and the tile goes back. Several blocks share
 * a multiprocessor, and one's copies hide behind another's elimination. */
#include "cuda_copy.cuh"
#include "cuda_sweep.cuh"

enum { STATE, CHANGE }; /* the groups of fetches */

struct Bundle {
    Corner corner;
    int lines;
};

DEVICE int tile_count(const SolveArgs &args) {
    return args.change.sheets * args.tiling.sheet_tiles;
}

/* xsolve goes backwards, so that it starts with what rhs left in the cache, and ends where ysolve starts. */
DEVICE Bundle bundle_of(const SolveArgs &args, int tile, int axis) {
    const Tiling &tiling = args.tiling;
    if (axis == 0)
        tile = tile_count(args) - 1 - tile;
    int sheet = tile / tiling.sheet_tiles, line = tile % tiling.sheet_tiles * tiling.tile_lines;
    return {{axis == 0 ? 0 : SP_COMPONENTS * line, axis == 0 ? line : 0, sheet},
            min(tiling.tile_lines, tiling.sheet_lines - line)};
}

DEVICE void put_waves(double2 *waves, Five u, const SpScheme *scheme, int axis) {
    Gas gas = sp_gas(u);
    FOR_WAVES(w) {
        Wave wave = sp_wave(gas.inverse_density, gas.velocity[axis], gas.sound, &scheme->axes[axis], w);
        waves[w] = {wave.side, wave.speed};
    }
}

/* What a solve leaves at a point: R for the next solve, or after the last one the new U. */
DEVICE Five outcome(Five x, Five u, const SpScheme *scheme, int axis) {
    return axis == 0 ? sp_ninvr(x) : axis == 1 ? sp_pinvr(x) : sp_add(u, sp_tzetar(x, sp_gas(u)), scheme);
}

/* A thread's points come in twos, one from each half of the tile, whose arithmetic interleaves. */
template <typename Visit> DEVICE void for_own_points(const Tiling &tiling, Visit visit) {
#pragma unroll
    for (int slot = 0; slot < POINTS_PER_THREAD / 2; slot++) {
        int point = (int)(threadIdx.x + slot * blockDim.x);
        if (point >= tiling.tile_points / 2)
            return;
        visit(2 * slot, point, point + tiling.tile_points / 2);
    }
}

/* U has landed where the matrices will be. It moves on to `states`, in registers. */
DEVICE void make_matrices(double2 *matrices, Five *states, const SolveArgs &args, int axis) {
    for_own_points(args.tiling, [&](int slot, int point, int twin) {
        states[slot] = five_at((double *)matrices + SP_COMPONENTS * point);
        states[slot + 1] = five_at((double *)matrices + SP_COMPONENTS * twin);
    });
    __syncthreads();
    for_own_points(args.tiling, [&](int slot, int point, int twin) {
        put_waves(matrices + SP_WAVES * point, states[slot], &args.scheme, axis);
        put_waves(matrices + SP_WAVES * twin, states[slot + 1], &args.scheme, axis);
    });
}

/* A sheet's last tile may have brought the boundary along. With an X of 0 it stays as it is.
 */
DEVICE void spare_boundary(double *values, const Tiling &tiling, int line) {
    for (int point = (int)threadIdx.x; point < tiling.length; point += (int)blockDim.x)
        put_five(values + SP_COMPONENTS * (point * tiling.point_step + line), {});
}

DEVICE void make_outcomes(double *values, const Five *states, const SolveArgs &args, int axis) {
    for_own_points(args.tiling, [&](int slot, int point, int twin) {
        double *first = values + SP_COMPONENTS * point, *second = values + SP_COMPONENTS * twin;
        Five x = five_at(first), twin_x = five_at(second);
        put_five(first, outcome(x, states[slot], &args.scheme, axis));
        put_five(second, outcome(twin_x, states[slot + 1], &args.scheme, axis));
    });
}

template <int AXIS, typename Copier>
static __global__ void __launch_bounds__(SOLVE_THREADS, 1) sp_solve(const __grid_constant__ SolveArgs args) {
    extern __shared__ __align__(128) double2 matrices[];
    const Tiling &tiling = args.tiling;
    double *const values = (double *)(matrices + SP_WAVES * tiling.tile_points);
    if ((int)blockIdx.x >= tile_count(args))
        return;
    const Bundle bundle = bundle_of(args, (int)blockIdx.x, AXIS);
    Copier copier;
    Five states[POINTS_PER_THREAD];

    copier.template fetch<AXIS == 0>(STATE, (double *)matrices, args.state, bundle.corner);
    copier.close(STATE);
    take_turn();
    copier.template fetch<AXIS == 0>(CHANGE, values, args.change, bundle.corner);
    copier.close(CHANGE);
    copier.await(STATE, 0, 1);
    __syncthreads();
    make_matrices(matrices, states, args, AXIS);
    copier.await(CHANGE, 0, 0);
    __syncthreads();

    if (AXIS == 2 && bundle.lines < tiling.tile_lines)
        spare_boundary(values, tiling, bundle.lines);
    solve_lines<int>({matrices, values, SP_WAVES * tiling.point_step, SP_WAVES * tiling.line_step,
                      SP_COMPONENTS * tiling.point_step, SP_COMPONENTS * tiling.line_step, bundle.lines,
                      tiling.length},
                     &args.scheme, AXIS);
    __syncthreads();

    make_outcomes(values, states, args, AXIS);
    copier.publish();
    copier.template store<AXIS == 0>(values, AXIS == 2 ? args.state : args.change, bundle.corner);
    copier.template await_stores<0>();
}

/* Calls `visit` with each point's offset in the fields and its matrices, and waits for the whole block. */
template <typename Visit> DEVICE void for_long_points(const Lines<int64_t> &lines, Visit visit) {
    const int line = (int)threadIdx.x % lines.count, down = (int)blockDim.x / lines.count;
    if ((int)threadIdx.x < down * lines.count)
        for (int64_t point = (int)threadIdx.x / lines.count; point < lines.length; point += down)
            visit(point * lines.value_point_step + line * lines.value_line_step,
                  lines.matrices + point * lines.matrix_point_step + line * lines.matrix_line_step);
    __syncthreads();
}

/* Lines of any length: R stays where it is, and the matrices go to device memory. */
template <int AXIS>
static __global__ void __launch_bounds__(SOLVE_THREADS, 1)
    sp_long_solve(const __grid_constant__ SolveArgs args) {
    const int64_t row = SP_WAVES * args.tiling.tile_lines;
    take_turn();
    for (int tile = (int)blockIdx.x; tile < tile_count(args); tile += (int)gridDim.x) {
        const Bundle bundle = bundle_of(args, tile, AXIS);
        double *state = patch_at(args.state, bundle.corner).array;
        double *change = patch_at(args.change, bundle.corner).array;
        const Lines<int64_t> lines = {args.spill + blockIdx.x * row * args.tiling.length,
                                      change,
                                      row,
                                      SP_WAVES,
                                      AXIS == 0 ? (int64_t)SP_COMPONENTS : args.change.row_stride,
                                      AXIS == 0 ? args.change.row_stride : (int64_t)SP_COMPONENTS,
                                      bundle.lines,
                                      args.tiling.length};
        for_long_points(lines, [&](int64_t at, double2 *waves) {
            put_waves(waves, five_at(state + at), &args.scheme, AXIS);
        });
        solve_lines(lines, &args.scheme, AXIS);
        __syncthreads();
        for_long_points(lines, [&](int64_t at, double2 *) {
            put_five((AXIS == 2 ? state : change) + at,
                     outcome(five_at(change + at), five_at(state + at), &args.scheme, AXIS));
        });
    }
}

extern "C" const void *sp_solve_kernel(int axis, Copies copies) {
    void (*const kernels[][3])(SolveArgs) = {
        {sp_solve<0, ThreadCopier>, sp_solve<1, ThreadCopier>, sp_solve<2, ThreadCopier>},
        {sp_solve<0, EngineCopier>, sp_solve<1, EngineCopier>, sp_solve<2, EngineCopier>}};
    return (const void *)kernels[copies][axis];
}

extern "C" const void *sp_long_solve_kernel(int axis) {
    void (*const kernels[])(SolveArgs) = {sp_long_solve<0>, sp_long_solve<1>, sp_long_solve<2>};
    return (const void *)kernels[axis];
}
