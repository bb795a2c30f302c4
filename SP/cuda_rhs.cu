/* rhs and txinvr. A block marches a tile up through z, a column to a thread, while the next planes are on
 * their way to shared memory. Neighbours in x and y are read from there and their fluxes computed afresh,
 * which costs less than exchanging them. Along z each plane adds its terms to sums that wait in registers,
 * and so completes the plane two below it. */
#include "cuda_copy.cuh"

/* The block's share of the grid; i and j count interior points from 0. */
struct Tile {
    int i, j, first_plane, stop_plane;
};

/* What a thread carries from one plane to the next, by distance below the plane that comes next. */
struct March {
    Five sums[3];
    Five states[2]; /* one and two below */
};

DEVICE Tile tile_of_block(const RhsArgs &args) {
    int block = (int)blockIdx.x, rows = block / args.tiles_x;
    Tile tile;
    tile.i = block % args.tiles_x * args.width;
    tile.j = rows % args.tiles_y * args.height;
    tile.first_plane = args.first_plane + rows / args.tiles_y * args.planes_per_block;
    tile.stop_plane = min(tile.first_plane + args.planes_per_block, args.first_plane + args.change.sheets);
    return tile;
}

DEVICE bool owns(const Tile &tile, int k) {
    return k >= tile.first_plane && k < tile.stop_plane;
}

/* The march's turns count from 0, at two planes below the tile's first. Each has a place for U in one ring,
 * and one for the forcing term, which R replaces, in another that is a stage longer. */
struct Stage {
    int group, uses, k;
    double *haloed, *results;
};

DEVICE Stage stage_of(const RhsArgs &args, const Tile &tile, unsigned turn) {
    extern __shared__ __align__(128) double rings[];
    return {(int)(turn % RHS_STAGES), (int)(turn / RHS_STAGES), tile.first_plane - SP_HALO + (int)turn,
            rings + turn % RHS_STAGES * args.haloed_doubles,
            rings + RHS_STAGES * args.haloed_doubles + turn % (RHS_STAGES + 1) * args.core_doubles};
}

DEVICE Corner corner_of(const Tile &tile, int sheet) {
    return {SP_COMPONENTS * tile.i, tile.j, sheet};
}

/* Plane k of U and plane k - 2 of the forcing term. Where a halo leaves the grid it takes in other finite
 * values, to which the operator gives no weight. */
template <typename Copier>
DEVICE void fetch_stage(Copier &copier, const RhsArgs &args, const Tile &tile, const Stage &stage) {
    if (stage.k < tile.stop_plane + SP_HALO)
        copier.template fetch<false>(
            stage.group, stage.haloed, args.state,
            corner_of(tile, min(max(stage.k - args.first_held, 0), args.state.sheets - 1)));
    if (owns(tile, stage.k - 2))
        copier.template fetch<false>(stage.group, stage.results, args.forcing,
                                     corner_of(tile, stage.k - 2 - args.first_plane));
    copier.close(stage.group);
}

/* `sum` plus the terms of a point's four neighbours along x or y, which lie `step` doubles apart. */
DEVICE Five add_neighbours(Five sum, const double *point, int step, int index, const SpScheme *scheme,
                           int axis) {
#pragma unroll
    for (int offset = -2; offset <= 2; offset++) {
        if (offset == 0)
            continue;
        Five u = five_at(point + offset * step);
        sum = sp_add_multiple(sum, sp_damping_weight(index, (int)scheme->size[axis], offset), u);
        if (offset == -1 || offset == 1)
            sum = sp_add_terms(sum, sp_flux(u, sp_silent_gas(u), scheme, axis), offset);
    }
    return sum;
}

/* Takes in the thread's point (i, j, k), and turns the forcing term at (i, j, k - 2) into R. */
DEVICE void advance(March &march, const RhsArgs &args, const Tile &tile, const double *point, double *result,
                    int i, int j, int k) {
    const SpScheme *scheme = &args.scheme;
    const int planes = (int)scheme->size[2];
    Five u = five_at(point);
    if (owns(tile, k - 2)) {
        Five sum = sp_add_multiple(march.sums[2], sp_damping_weight(k - 2, planes, 2), u);
        put_five(result, sp_txinvr(sp_add_multiple(sum, 1, five_at(result)), sp_gas(march.states[1])));
    }

    Gas gas = sp_silent_gas(u);
    Flux flux = sp_flux(u, gas, scheme, 2);
    Five sum = sp_add_multiple(march.sums[0], sp_damping_weight(k, planes, -2), march.states[1]);
    sum = sp_add_terms(sum, flux, 0);
    march.sums[2] =
        sp_add_terms(sp_add_multiple(march.sums[1], sp_damping_weight(k - 1, planes, 1), u), flux, 1);
    march.sums[0] = sp_add_terms(sp_add_multiple({}, sp_damping_weight(k + 1, planes, -1), u), flux, -1);
    march.states[1] = march.states[0];
    march.states[0] = u;

    if (owns(tile, k)) {
        double own_weight = sp_damping_weight(i, (int)scheme->size[0], 0) +
                            sp_damping_weight(j, (int)scheme->size[1], 0) + sp_damping_weight(k, planes, 0);
        sum = sp_add_terms(sum, sp_flux(u, gas, scheme, 0), 0);
        sum = sp_add_terms(sum, sp_flux(u, gas, scheme, 1), 0);
        sum = sp_add_multiple(sum, own_weight, u);
        sum = add_neighbours(sum, point, SP_COMPONENTS, i, scheme, 0);
        sum = add_neighbours(sum, point, args.state.pitch, j, scheme, 1);
    }
    march.sums[1] = sum;
}

template <typename Copier>
static __global__ void __launch_bounds__(RHS_THREADS, 1) sp_rhs(const __grid_constant__ RhsArgs args) {
    const int x = (int)threadIdx.x % args.width, y = (int)threadIdx.x / args.width;
    const Tile tile = tile_of_block(args);
    const bool busy = y < min(args.height, args.change.rows - tile.j);
    const int own_point = (y + SP_HALO) * args.state.pitch + (x + SP_HALO) * SP_COMPONENTS;
    Copier copier;
    March march = {};

    take_turn();
#pragma unroll 1
    for (unsigned turn = 0; turn < RHS_STAGES - 1; turn++)
        fetch_stage(copier, args, tile, stage_of(args, tile, turn));
    for (unsigned turn = 0;; turn++) {
        const Stage stage = stage_of(args, tile, turn);
        copier.await(stage.group, stage.uses, RHS_STAGES - 2);
        copier.publish();
        if (owns(tile, stage.k - 3))
            copier.template store<false>(stage_of(args, tile, turn - 1).results, args.change,
                                         corner_of(tile, stage.k - 3 - args.first_plane));
        if (stage.k == tile.stop_plane + SP_HALO)
            break;
        copier.template await_stores<1>();
        fetch_stage(copier, args, tile, stage_of(args, tile, turn + RHS_STAGES - 1));
        if (busy)
            advance(march, args, tile, stage.haloed + own_point, stage.results + SP_COMPONENTS * threadIdx.x,
                    tile.i + x + 1, tile.j + y + 1, stage.k);
    }
    copier.template await_stores<0>();
}

extern "C" const void *sp_rhs_kernel(Copies copies) {
    return (const void *)(copies == BY_ENGINE ? sp_rhs<EngineCopier> : sp_rhs<ThreadCopier>);
}
