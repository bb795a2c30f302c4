/* The split product on any GPU from sm_75 on, through mma.sync, for full groups. A block takes a tile of
 * 128 x 128 and each of its eight warps 64 x 32, with the next slot on its way to shared memory. */
#include <cuda_pipeline.h>

#include "cuda_split.cuh"

enum {
    THREADS = 256,
    DOWN = 4,   /* a warp's pieces of 16 rows */
    ACROSS = 4, /* and of 8 columns */
    HALF_STAGE = TILE_ROWS * SLOT_BYTES,
    STAGE_BYTES = 2 * HALF_STAGE
};
static_assert(int(TILE_ROWS) == int(MMA_TILE_COLUMNS), "A and B fill equal halves of a stage");

typedef float Sums[DOWN][ACROSS * 4];

DEVICE void fetch_slot(char *stage, const char *a, const char *b, int64_t slot) {
#pragma unroll
    for (int byte = 0; byte < HALF_STAGE; byte += THREADS * 16) {
        int mine = byte + threadIdx.x * 16;
        __pipeline_memcpy_async(stage + mine, a + slot * HALF_STAGE + mine, 16);
        __pipeline_memcpy_async(stage + HALF_STAGE + mine, b + slot * HALF_STAGE + mine, 16);
    }
    __pipeline_commit();
}

/* 16 lines by two chunks: words 0 and 1 hold the first chunk of lines 0-7 and 8-15, 2 and 3 the second. */
DEVICE void load_piece(unsigned (&words)[4], const char *lines, int chunk) {
    int lane = lane_index();
    const char *mine = lines + lane % 16 * SLOT_BYTES + ((chunk + lane / 16) ^ lane % 8) * 16;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                 : "r"(shared_address(mine))
                 : "memory");
}

DEVICE void multiply_pieces(float *sums, const unsigned (&a)[4], unsigned b_first, unsigned b_second) {
    asm(
#if __CUDA_ARCH__ >= 800
        "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
        "{%0,%1,%2,%3};"
#else
        "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%8}, {%0,%1,%2,%3};"
        "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%6,%7}, {%9}, {%0,%1,%2,%3};"
#endif
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b_first), "r"(b_second));
}

DEVICE void multiply_row(float *sums, const unsigned (&a)[4], const unsigned (&b)[ACROSS / 2][4]) {
#pragma unroll
    for (int j = 0; j < ACROSS; j++)
        multiply_pieces(sums + 4 * j, a, b[j / 2][j % 2], b[j / 2][j % 2 + 2]);
}

DEVICE void multiply_slot(Sums &sums, const char *a, const char *b) {
#pragma unroll
    for (int chunk = 0; chunk < 4; chunk += 2) {
        unsigned a_high[4], a_low[4], b_high[ACROSS / 2][4], b_low[ACROSS / 2][4];
#pragma unroll
        for (int j = 0; j < ACROSS / 2; j++) {
            load_piece(b_high[j], b + 16 * j * SLOT_BYTES, chunk);
            load_piece(b_low[j], b + 16 * j * SLOT_BYTES, chunk + 4);
        }
#pragma unroll
        for (int i = 0; i < DOWN; i++) {
            load_piece(a_high, a + 16 * i * SLOT_BYTES, chunk);
            load_piece(a_low, a + 16 * i * SLOT_BYTES, chunk + 4);
            multiply_row(sums[i], a_low, b_high);
            multiply_row(sums[i], a_high, b_low);
            multiply_row(sums[i], a_high, b_high);
        }
    }
}

static __global__ void __launch_bounds__(THREADS, 1) mma_product(const __grid_constant__ Split split) {
    extern __shared__ __align__(128) char stages[];
    take_turn();
    Recipe recipe = split.findings->recipe;
    if (!recipe.holds)
        return;
    int across = (split.b.lines + MMA_TILE_COLUMNS - 1) / MMA_TILE_COLUMNS, slots = 2 * split.groups;
    TilePlace tile = tile_at(blockIdx.x, gridDim.x / across, across, split.band);
    const char *a = tile_slots(split.a, tile.row, split.groups),
               *b = tile_slots(split.b, tile.column, split.groups);
    int warp = threadIdx.x / 32, row = warp % 2 * DOWN * 16, column = warp / 2 * ACROSS * 8;

    Sums totals = {};
    fetch_slot(stages, a, b, 0);
    for (int slot = 0; slot < slots;) {
        Sums sums = {};
        for (int stop = min(slot + recipe.run_slots, slots); slot < stop; slot++) {
            __pipeline_wait_prior(0);
            __syncthreads();
            if (slot + 1 < slots)
                fetch_slot(stages + (slot + 1) % 2 * STAGE_BYTES, a, b, slot + 1);
            const char *stage = stages + slot % 2 * STAGE_BYTES;
            multiply_slot(sums, stage + row * SLOT_BYTES, stage + HALF_STAGE + column * SLOT_BYTES);
        }
#pragma unroll
        for (int i = 0; i < DOWN * ACROSS * 4; i++)
            totals[i / (ACROSS * 4)][i % (ACROSS * 4)] += sums[i / (ACROSS * 4)][i % (ACROSS * 4)];
    }
#pragma unroll
    for (int i = 0; i < DOWN; i++)
        store_sums<ACROSS>(split, 0, tile.row * TILE_ROWS + row + 16 * i,
                           tile.column * MMA_TILE_COLUMNS + column, totals[i]);
}

extern "C" Launch mm_mma_launch(Split split) {
    Shape grid = {divide_up(split.a.lines, TILE_ROWS) * divide_up(split.b.lines, MMA_TILE_COLUMNS), 1, 1};
    return {"product", NULL, (const void *)mma_product, grid, {THREADS, 1, 1}, 2 * STAGE_BYTES};
}
