/* For grids too small to keep the march busy, and for the generations that it leaves over.
 *
 * A warp loads a tile of the packed grid with its halo, runs some generations on it without touching memory,
 * and stores what is still right. A lane holds one word of ROWS rows. Each generation moves the cells up by
 * one bit, so that a word needs only its left neighbour and the spoiled cells gather in the left lanes.
 * The first pass reads so far ahead that the last leaves every cell in its place. */
#include "tuned_cuda.h"

/* Zero, if it is not wanted. A branch would make each load wait for the one before. */
DEVICE Word load_if(uint32_t wanted, const Word *from) {
    Word word;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; mov.b32 %0, 0; @p ld.global.b32 %0, [%1]; }"
                 : "=&r"(word)
                 : "l"(from), "r"(wanted));
    return word;
}

/* The 32 cells from `column` on. Past the seam comes the row's first word, as many times as it fits. */
template <int ROWS>
DEVICE void load(Word (&cells)[ROWS], const Tiling &tiling, uint32_t offset, int64_t column) {
    uint32_t shift = column % 32, before_seam = (uint32_t)min64(tiling.width - column, 32);
    Word kept = ~0U >> (32 - before_seam), repeats = 0;
    for (int64_t bit = before_seam; bit < 32; bit += tiling.width)
        repeats |= 1U << bit;
    const uint2 *starts = (const uint2 *)tiling.from;
    const Word *column_words = opaque(tiling.from + column / 32);
    take_turn();
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
        const Word *words = (const Word *)((uintptr_t)column_words + 8 * (uint64_t)offset);
        cells[row] = __funnelshift_r(load_if(true, words), load_if(shift, words + 1), shift) & kept;
        cells[row] += load_if(repeats, &starts[offset].x) * repeats;
        offset = step_down(offset, tiling.row_size, tiling.board_size);
    }
}

/* Sums a row's triples, and leaves their middle cells in its place. */
DEVICE Triple sum_row(Word &cells) {
    Word left = __shfl_up_sync(ALL_LANES, cells, 1), right = cells;
    cells = __funnelshift_l(left, right, 1);
    return triple_of(__funnelshift_l(left, right, 2), cells, right);
}

template <int ROWS> DEVICE void advance(Word (&cells)[ROWS], int lanes_across) {
    Triple upper = sum_row(cells[0]), last = sum_row(cells[ROWS - 1]);
    Triple above = {__shfl_up_sync(ALL_LANES, last.ones, lanes_across),
                    __shfl_up_sync(ALL_LANES, last.twos, lanes_across)};
    Triple beyond = {__shfl_down_sync(ALL_LANES, upper.ones, lanes_across),
                     __shfl_down_sync(ALL_LANES, upper.twos, lanes_across)};
#pragma unroll
    for (int row = 0; row < ROWS; row += 2) {
        Triple lower = row + 2 < ROWS ? sum_row(cells[row + 1]) : last;
        Triple below = row + 2 < ROWS ? sum_row(cells[row + 2]) : beyond;
        Shared shared = share(upper, lower);
        cells[row] = next_state(cells[row], shared, above);
        cells[row + 1] = next_state(cells[row + 1], shared, below);
        above = lower;
        upper = below;
    }
}

/* Stores the lane's rows from `first` up to `stop`; `top` is the row of cells[0]. */
template <int ROWS>
DEVICE void store(const Word (&cells)[ROWS], const Tiling &tiling, int64_t top, int64_t word, int first,
                  int stop) {
    Word used = (Word)(cell_bits(tiling.width, word / 2) >> (word % 2 * 32));
    Word *words = tiling.to + 2 * top * tiling.row_size + word;
#pragma unroll
    for (int row = 0; row < ROWS; row++, words += 2 * (uint64_t)tiling.row_size)
        if (row >= first && row < stop)
            *words = cells[row] & used;
}

template <int ROWS>
static __global__ __launch_bounds__(LARGEST_BLOCK, 1) void tile(const __grid_constant__ Tiling tiling) {
    int lane = lane_index(), warps = blockDim.x / WARP;
    int across = lane % tiling.lanes_across - tiling.halo_lanes;
    int down = lane / tiling.lanes_across * ROWS - tiling.halo_rows;
    int64_t first_tile = blockIdx.x + (int64_t)gridDim.x * warp_index();
    for (int64_t index = first_tile; index < tiling.tile_count; index += (int64_t)gridDim.x * warps) {
        int64_t word = index % tiling.tiles_across * (tiling.lanes_across - tiling.halo_lanes) + across;
        int64_t top = tiling.first_row + index / tiling.tiles_across * tiling.useful_rows + down;
        uint32_t offset = (uint32_t)wrapped(top, tiling.rows) * tiling.row_size;
        int64_t column = wrapped(32 * word + tiling.lead, tiling.width);
        Word cells[ROWS];
        load(cells, tiling, offset, column);
#pragma unroll 1
        for (int generation = 0; generation < tiling.generations; generation++)
            advance(cells, tiling.lanes_across);

        if (across >= 0 && word < 2 * (int64_t)tiling.row_size)
            store(cells, tiling, top, word, -down,
                  (int)min64(tiling.useful_rows - down, tiling.stop_row - top));
    }
}

extern "C" const void *life_tile_kernel(int shape) {
    static const void *const kernels[TILE_SHAPES] = {(const void *)tile<12>, (const void *)tile<20>,
                                                     (const void *)tile<32>, (const void *)tile<48>};
    return kernels[shape];
}
