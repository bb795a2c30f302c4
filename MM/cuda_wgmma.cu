/* The split product on Hopper. A block stays on its multiprocessor and takes tile after tile. One thread has
 * the copy engine fill a ring of stages, a slot of A and of B in each; the blocks of a cluster lie above each
 * other and share the loading of B. Two warpgroups each multiply 64 rows. They sum a run of slots in the
 * tensor cores and then add it to totals in ordinary fp32, at different times, so that one of them always
 * keeps the tensor cores busy. */
#include <type_traits>

#include "cuda_split.cuh"

enum { WARPGROUP = 128, THREADS = 3 * WARPGROUP, A_BYTES = TILE_ROWS * SLOT_BYTES, ALIGNMENT = 1024 };

template <int columns> struct Stages {
    static constexpr int BYTES = A_BYTES + columns * SLOT_BYTES;
    static constexpr int COUNT = 225 * 1024 / BYTES;
    static constexpr int SHARED_BYTES = ALIGNMENT + COUNT * (BYTES + 16);
};

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

#include "cuda_wgmma.cuh"
#include "platform/cuda_hopper.cuh"

/* A place in the ring. Each stage has a barrier that tells when it is full, and one for when it is free. */
template <int columns> struct Ring : Stages<columns> {
    unsigned base;
    int stage = 0;
    unsigned lap = 0;

    __device__ unsigned a() const {
        return base + stage * this->BYTES;
    }
    __device__ unsigned b() const {
        return a() + A_BYTES;
    }
    __device__ unsigned full() const {
        return base + this->COUNT * this->BYTES + 16 * stage;
    }
    __device__ unsigned free() const {
        return full() + 8;
    }
    __device__ void advance() {
        if (++stage == this->COUNT)
            stage = 0, lap ^= 1;
    }
};

/* A tile of C, or one slice's share of it. */
struct Task {
    int row, column, slice;
};

/* Calls `work` with each of this block's tasks. */
template <int columns, bool sliced, class Work> DEVICE void for_tasks(const Split &split, Work work) {
    int blocks = __clusterSizeInBlocks();
    int down = (split.a.lines + blocks * TILE_ROWS - 1) / (blocks * TILE_ROWS);
    int across = (split.b.lines + columns - 1) / columns, tiles = down * across;
    for (int index = __clusterIdx().x; index < tiles * (sliced ? split.slices : 1);
         index += __clusterGridDimInClusters().x)
        work([=, &split] {
            TilePlace place =
                tile_at(sliced ? index % tiles : index, down, across, max(1, split.band / blocks));
            return Task{place.row * blocks + int(__clusterRelativeBlockRank()), place.column,
                        sliced ? index / tiles : 0};
        });
}

/* Slices take equal work: a brief slot is four instructions, and a full one six. */
DEVICE int first_slot(const Split &split, int brief_groups, int slice) {
    int work = 6 * split.groups - 2 * brief_groups, done = work * slice / split.slices;
    return done <= 4 * brief_groups ? done / 2 : 2 * brief_groups + (done - 4 * brief_groups) / 3;
}

/* The first slot of a task, and one past its last. */
template <bool sliced> DEVICE int2 slots_of(const Split &split, int brief_groups, Task task) {
    if (!sliced)
        return {0, 2 * split.groups};
    return {first_slot(split, brief_groups, task.slice), first_slot(split, brief_groups, task.slice + 1)};
}

/* Blocks that drift apart no longer find each other's slots in L2. So a block starts a long tile only when
 * all have nearly ended the one before, or after a while if some of them are not running. */
enum { LONG_TILE = 64, NEARLY = 6, PATIENCE = 256 }; /* slots, slots and tries */

DEVICE void keep_in_step(const Split &split, unsigned tiles_before) {
    volatile unsigned *done = &split.findings->tiles_done;
    for (int tries = 0; tiles_before && tries < PATIENCE && *done < tiles_before; tries++)
        continue;
}

template <int columns> DEVICE void load_tile(const Split &split, Task tile, int2 slots, Ring<columns> &ring) {
    int blocks = __clusterSizeInBlocks(), share = columns * SLOT_BYTES / blocks;
    int offset = __clusterRelativeBlockRank() * share;
    const char *a = tile_slots(split.a, tile.row, split.groups) + (int64_t)slots.x * A_BYTES;
    const char *b =
        tile_slots(split.b, tile.column, split.groups) + (int64_t)slots.x * columns * SLOT_BYTES + offset;
#pragma unroll 1
    for (int left = slots.y - slots.x; left > 0; left--, a += A_BYTES, b += columns * SLOT_BYTES) {
        if (left == NEARLY)
            atomicAdd(&split.findings->tiles_done, 1);
        barrier_wait(ring.free(), ring.lap ^ 1);
        barrier_arrive_expecting(ring.full(), ring.BYTES);
        copy_to_shared(ring.a(), a, A_BYTES, ring.full(), 1);
        copy_to_shared(ring.b() + offset, b, share, ring.full(), blocks);
        ring.advance();
    }
}

template <bool sliced, int columns>
DEVICE void load_tiles(const Split &split, int brief_groups, Ring<columns> &ring) {
    unsigned tiles_before = 0;
    for_tasks<columns, sliced>(split, [&](auto locate) {
        Task tile = locate();
        if (!sliced && 2 * split.groups >= LONG_TILE)
            keep_in_step(split, tiles_before);
        load_tile(split, tile, slots_of<sliced>(split, brief_groups, tile), ring);
        tiles_before += gridDim.x;
    });
}

/* Every warp tells every block of the cluster. */
DEVICE void release(unsigned barrier) {
    if (lane_index() < __clusterSizeInBlocks())
        barrier_arrive_in(barrier, lane_index());
}

enum Contents { BRIEF_INTEGERS, BRIEF_HIGHS, FULL };

template <Contents contents, class Sums>
DEVICE void multiply_slot(Sums &sums, uint64_t a, uint64_t b, int keep) {
    std::conditional_t<contents == BRIEF_INTEGERS, Int8, Fp16> kind;
    products_begin();
    if (contents == FULL) {
        multiply(kind, sums, a + 4, b, keep);
        multiply(kind, sums, a + 6, b + 2, 1);
        multiply(kind, sums, a, b + 4, 1);
        multiply(kind, sums, a + 2, b + 6, 1);
    } else {
        multiply(kind, sums, a + 4, b + 4, keep);
        multiply(kind, sums, a + 6, b + 6, 1);
    }
    multiply(kind, sums, a, b, 1);
    multiply(kind, sums, a + 2, b + 2, 1);
    products_commit();
}

/* Adds `slots` slots to the totals, in runs. The second warpgroup's first run is half as long. */
template <Contents contents, int columns>
DEVICE void add_slots(float (&totals)[columns / 2], int (&sums)[columns / 2], Ring<columns> &ring,
                      int warpgroup, int slots, int longest) {
    for (int run = warpgroup ? (longest + 1) / 2 : longest; slots > 0; slots -= run, run = longest) {
        unsigned in_use = 0;
        int done = 0;
#pragma unroll 1
        do {
            barrier_wait(ring.full(), ring.lap);
            multiply_slot<contents>(sums, describe(ring.a() + warpgroup * A_BYTES / 2), describe(ring.b()),
                                    done);
            products_wait<1>();
            if (done)
                release(in_use);
            in_use = ring.free();
            ring.advance();
        } while (++done < min(run, slots));
        products_wait<0>();
        release(in_use);
#pragma unroll
        for (int i = 0; i < columns / 2; i++)
            totals[i] += contents == BRIEF_INTEGERS ? float(settled(sums[i])) * (LOW_UNIT * ENTRY_UNIT)
                                                    : __int_as_float(settled(sums[i]));
    }
}

template <bool sliced, int columns>
DEVICE void multiply_tiles(const Split &split, Recipe recipe, Ring<columns> &ring, int warpgroup) {
    enum { INTEGER_RUN = 1023 }; /* a slot adds 2^21 at most */
    for_tasks<columns, sliced>(split, [&](auto locate) {
        float totals[columns / 2] = {};
        int sums[columns / 2], brief = recipe.brief_groups;
        const int2 slots = slots_of<sliced>(split, brief, locate());
        const auto among = [&](int first, int stop) {
            return sliced ? min(stop, slots.y) - max(first, slots.x) : stop - first;
        };
        add_slots<BRIEF_INTEGERS>(totals, sums, ring, warpgroup, among(0, brief), INTEGER_RUN);
        add_slots<BRIEF_HIGHS>(totals, sums, ring, warpgroup, among(brief, 2 * brief), recipe.run_slots);
        add_slots<FULL>(totals, sums, ring, warpgroup, among(2 * brief, 2 * split.groups), recipe.run_slots);
        Task tile = locate();
        store_sums<columns / 8>(split, tile.slice, tile.row * TILE_ROWS + threadIdx.x / 32 * 16,
                                tile.column * columns, totals);
    });
}

#endif

template <int columns, bool sliced>
static __global__ void __launch_bounds__(THREADS, 1) wgmma_product(const __grid_constant__ Split split) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    extern __shared__ char memory[];
    Ring<columns> ring;
    ring.base = (shared_address(memory) + ALIGNMENT - 1) & ~(ALIGNMENT - 1u);
    if (threadIdx.x < ring.COUNT) {
        barrier_start(ring.full() + 16 * threadIdx.x, 1);
        barrier_start(ring.free() + 16 * threadIdx.x, 2 * WARPGROUP / 32 * __clusterSizeInBlocks());
        publish_barriers();
    }
    cluster_wait();
    take_turn();
    Recipe recipe = split.findings->recipe;
    if (!recipe.holds)
        return;
    /* The shuffle shows the compiler that the number is the same in all of a warp. */
    int warpgroup = __shfl_sync(ALL_LANES, threadIdx.x / WARPGROUP, 0);
    if (warpgroup == 2) {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(sliced ? 40 : 24));
        if (threadIdx.x % WARPGROUP == 0)
            load_tiles<sliced>(split, recipe.brief_groups, ring);
        cluster_wait();
    } else {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(sliced ? 232 : 240));
        multiply_tiles<sliced>(split, recipe, ring, warpgroup);
        cluster_wait(); /* no block may end while another can still reach its barriers */
    }
#endif
}

template <int columns, bool sliced = false> static Launch launch_for(int64_t blocks, int cluster) {
    return {"product",
            NULL,
            (const void *)wgmma_product<columns, sliced>,
            {blocks, 1, 1},
            {THREADS, 1, 1},
            Stages<columns>::SHARED_BYTES,
            cluster};
}

extern "C" Launch mm_wgmma_launch(Split split, int cluster, int units) {
    int columns = split.b.tile_lines;
    int64_t tiles = divide_up(split.a.lines, cluster * TILE_ROWS) * divide_up(split.b.lines, columns);
    int64_t blocks = min64(tiles * split.slices, max64(units / cluster, 1)) * cluster;
    return (split.slices > 1 ? launch_for<SLICED_TILE_COLUMNS, true>
            : columns == 64  ? launch_for<64>
            : columns == 128 ? launch_for<128>
            : columns == 192 ? launch_for<192>
                             : launch_for<208>)(blocks, cluster);
}
