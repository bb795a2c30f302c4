/* The classic kernel. A block stages `depth` terms of its rows of A (transposed) and columns of B in shared
 * memory, and each thread sums a small tile of C in registers from outer products. Loads run one stage ahead
 * from global memory and one term ahead from shared memory. */
#include "cuda_schedule.cuh"
#include "tuned_cuda.h"

#define DEVICE_MEMBER __device__ __forceinline__

struct Tiled {
    Product product;
    int band;
    int64_t slice_terms; /* a multiple of any depth; blockIdx.y is the slice */
    const int *needless;
};

template <class Real> struct alignas(16) Vector {
    static constexpr int LENGTH = 16 / sizeof(Real);
    Real at[LENGTH];
};

/* A warp's lanes stand 4 high and 8 wide, and a block's warps WARPS_ACROSS wide. A thread's tile is made of
 * vectors that alternate with its neighbours', so that shared memory is read without conflicts. */
template <class Real, int HEIGHT, int WIDTH, int THREADS, int DEPTH> struct Tiler {
    using Vec = Vector<Real>;
    static constexpr int V = Vec::LENGTH, WARPS_ACROSS = 2;
    static constexpr int ROWS = THREADS / 32 / WARPS_ACROSS * 4 * HEIGHT, COLUMNS = WARPS_ACROSS * 8 * WIDTH;
    static constexpr int A_VECTORS = ROWS * DEPTH / V, B_VECTORS = COLUMNS * DEPTH / V;
    static constexpr int A_LOADS = (A_VECTORS + THREADS - 1) / THREADS,
                         B_LOADS = (B_VECTORS + THREADS - 1) / THREADS;
    static constexpr int B_TERMS = DEPTH / B_LOADS; /* from one of a thread's loads of B to the next */

    struct Stage {
        Vec a[DEPTH][ROWS / V + 1], b[DEPTH * COLUMNS / V];
    };

    struct Spot {
        int line, term; /* a row of A, or a column of B */
    };

    const Real *a_from[A_LOADS], *b_from;
    Vec a_next[A_LOADS], b_next[B_LOADS];
    Vec a[2][HEIGHT / V], b[2][WIDTH / V];
    Real sums[HEIGHT][WIDTH] = {};

    /* Where a thread's loads lie in a stage. Where there are more threads than vectors, some load twice. */
    DEVICE Spot a_spot(int load) {
        unsigned index = (threadIdx.x % THREADS + load * THREADS) % A_VECTORS;
        return {int(index / 2 % ROWS), int(index % 2 + index / (2 * ROWS) * 2) * V};
    }
    DEVICE Spot b_spot(int load) {
        unsigned index = (threadIdx.x % THREADS + load * THREADS) % B_VECTORS;
        return {int(index % (COLUMNS / V)) * V, int(index / (COLUMNS / V))};
    }

    /* Of this thread's first vectors in the block's tile. */
    DEVICE int first_row() {
        return threadIdx.x / 32 / WARPS_ACROSS * 4 * HEIGHT +
               (threadIdx.x / 16 % 2 * 2 + threadIdx.x % 2) * V;
    }
    DEVICE int first_column() {
        return threadIdx.x / 32 % WARPS_ACROSS * 8 * WIDTH + threadIdx.x / 2 % 8 * V;
    }

    /* Lines past the edge read the last one again; their sums are never stored. */
    DEVICE_MEMBER void aim(const Product &p, int64_t top, int64_t left, int64_t first) {
#pragma unroll
        for (int i = 0; i < A_LOADS; i++)
            a_from[i] =
                (const Real *)p.a + min64(top + a_spot(i).line, p.m - 1) * p.k + first + a_spot(i).term;
        b_from = (const Real *)p.b + (first + b_spot(0).term) * p.n +
                 min64(left + b_spot(0).line, (p.n - 1) / V * V);
    }

    /* Small tiles are for products too small to hide the latency of memory, so they ask for it all at once.
     */
    DEVICE_MEMBER void prefetch(const Product &p, int64_t terms) {
        for (int term = DEPTH; HEIGHT == 4 && term + DEPTH <= min64(terms, 32 * DEPTH); term += DEPTH) {
#pragma unroll
            for (int i = 0; i < A_LOADS; i++)
                prefetch_to_l2(a_from[i] + term);
#pragma unroll
            for (int i = 0; i < B_LOADS; i++)
                prefetch_to_l2(b_from + (term + i * B_TERMS) * p.n);
        }
    }

    DEVICE Vec gather(const Real *from, int count) {
        Vec vector;
#pragma unroll
        for (int i = 0; i < V; i++)
            vector.at[i] = i < count ? from[i] : 0;
        return vector;
    }

    /* `terms` are left, of which a stage takes DEPTH. */
    template <bool whole_vectors> DEVICE_MEMBER void fetch(int64_t b_step, int terms) {
#pragma unroll
        for (int i = 0; i < A_LOADS; a_from[i++] += DEPTH)
            a_next[i] = whole_vectors ? *(const Vec *)a_from[i] : gather(a_from[i], terms - a_spot(i).term);
#pragma unroll
        for (int i = 0; i < B_LOADS; i++, b_from += b_step)
            b_next[i] = whole_vectors ? *(const Vec *)b_from : gather(b_from, b_spot(i).term < terms ? V : 0);
    }

    DEVICE_MEMBER void stash(Stage &stage) {
#pragma unroll
        for (int i = 0; i < A_LOADS * V; i++)
            if (A_VECTORS >= THREADS || threadIdx.x < A_VECTORS)
                ((Real *)stage.a[a_spot(i / V).term + i % V])[a_spot(i / V).line] = a_next[i / V].at[i % V];
#pragma unroll
        for (int i = 0; i < B_LOADS; i++)
            if (B_VECTORS >= THREADS || threadIdx.x < B_VECTORS)
                stage.b[threadIdx.x + i * THREADS] = b_next[i];
        __syncthreads();
    }

    DEVICE_MEMBER void read(const Stage &stage, int term) {
#pragma unroll
        for (int i = 0; i < HEIGHT / V; i++)
            a[term % 2][i] = stage.a[term][first_row() / V + 4 * i];
#pragma unroll
        for (int j = 0; j < WIDTH / V; j++)
            b[term % 2][j] = stage.b[term * COLUMNS / V + first_column() / V + 8 * j];
    }

    /* To and fro, so that each product shares a register with the one before. */
    DEVICE_MEMBER void add_term(int term) {
#pragma unroll
        for (int i = 0; i < HEIGHT; i++)
#pragma unroll
            for (int step = 0; step < WIDTH; step++) {
                int j = i % 2 ? WIDTH - 1 - step : step;
                sums[i][j] += a[term % 2][i / V].at[i % V] * b[term % 2][j / V].at[j % V];
            }
    }

    /* Multiplies one stage and fills the other with what has been fetched. */
    DEVICE_MEMBER void add_stage(const Stage &stage, Stage &next) {
#pragma unroll
        for (int term = 0; term < DEPTH - 1; term++) {
            read(stage, term + 1);
            add_term(term);
        }
        stash(next);
        read(next, 0);
        add_term(DEPTH - 1);
    }

    DEVICE_MEMBER void multiply(const Product &p, int64_t terms, Stage *stages) {
        int64_t b_step = B_TERMS * p.n, left = terms - DEPTH;
        int turn = 0;
        fetch<false>(b_step, int(min64(terms, DEPTH)));
        stash(stages[0]);
        read(stages[0], 0);
        if (p.k % V == 0 && p.n % V == 0)
            for (; left >= DEPTH; left -= DEPTH, turn ^= 1) {
                fetch<true>(b_step, DEPTH);
                add_stage(stages[turn], stages[turn ^ 1]);
            }
        for (; left > -DEPTH; left -= DEPTH, turn ^= 1) {
            fetch<false>(b_step, int(min64(left, DEPTH)));
            add_stage(stages[turn], stages[turn ^ 1]);
        }
    }

    DEVICE_MEMBER void store(const Product &p, int64_t top, int64_t left) {
#pragma unroll
        for (int i = 0; i < HEIGHT; i++)
#pragma unroll
            for (int j = 0; j < WIDTH; j += V) {
                int64_t row = top + first_row() + i / V * 4 * V + i % V,
                        column = left + first_column() + j * 8;
                store_vector((Real *)p.c + (blockIdx.y * p.m + row) * p.n + column, &sums[i][j],
                             row < p.m ? p.n - column : 0, p.n % V == 0);
            }
    }

    DEVICE void store_vector(Real *to, const Real *values, int64_t room, bool aligned) {
        if (aligned && room > 0)
            *(Vec *)to = gather(values, V);
#pragma unroll
        for (int i = 0; i < V; i++)
            if (!aligned && i < room)
                to[i] = values[i];
    }

    /* Blocks on a multiprocessor, which sets a thread's registers: 255, 168 or 128. */
    static constexpr int SUM_BYTES = HEIGHT * WIDTH * sizeof(Real);
    static constexpr int RESIDENT = (SUM_BYTES > 256                      ? 256
                                     : SUM_BYTES == 256 && THREADS == 128 ? 384
                                                                          : 512) /
                                    THREADS;
};

template <class Tile, int threads>
static __global__ void __launch_bounds__(threads, Tile::RESIDENT) tiled(const __grid_constant__ Tiled args) {
    extern __shared__ __align__(16) char memory[];
    await_kernel_before();
    if (args.needless && *args.needless)
        return;
    const Product &product = args.product;
    int across = int(divide_up(product.n, Tile::COLUMNS));
    TilePlace place = tile_at(blockIdx.x, gridDim.x / across, across, args.band);
    int64_t top = (int64_t)place.row * Tile::ROWS, left = (int64_t)place.column * Tile::COLUMNS;
    int64_t first = blockIdx.y * args.slice_terms, terms = min64(args.slice_terms, product.k - first);
    Tile tile;
    tile.aim(product, top, left, first);
    tile.prefetch(product, terms);
    tile.multiply(product, terms, (typename Tile::Stage *)memory);
    tile.store(product, top, left);
}

template <class Real, int height, int width, int threads, int depth>
static Launch launch_of(Product product) {
    using Tile = Tiler<Real, height, width, threads, depth>;
    Shape grid = {divide_up(product.m, Tile::ROWS) * divide_up(product.n, Tile::COLUMNS), 1, 1};
    return {"tiled",
            NULL,
            (const void *)tiled<Tile, threads>,
            grid,
            {threads, 1, 1},
            2 * sizeof(typename Tile::Stage)};
}

template <class Real, int height, int width> static Launch launch_for(Product product, Tiling tiling) {
    if (tiling.threads == 128)
        return (tiling.depth == 8 ? launch_of<Real, height, width, 128, 8>
                                  : launch_of<Real, height, width, 128, 16>)(product);
    return (tiling.depth == 8 ? launch_of<Real, height, width, 256, 8>
                              : launch_of<Real, height, width, 256, 16>)(product);
}

extern "C" int mm_plan_tiled(Plan *plan, Tiling tiling) {
    static Launch (*const launches[2][2])(Product,
                                          Tiling) = {{launch_for<float, 4, 4>, launch_for<float, 8, 8>},
                                                     {launch_for<double, 4, 4>, launch_for<double, 8, 8>}};
    Product product = mm_shape(plan->job);
    Launch launch = launches[product.fp64][tiling.entries](product, tiling);
    launch.grid.y = tiling.slices;
    return plan_launch(plan, launch);
}

extern "C" void mm_run_tiled(Run *run, int launch, Tiling tiling, void *target, const int *needless) {
    Tiled args = {mm_product(run), tiling.band,
                  round_up(divide_up(run->job->size[AXIS_K], tiling.slices), 16), needless};
    args.product.c = target;
    run_launch(run, launch, &args);
}
