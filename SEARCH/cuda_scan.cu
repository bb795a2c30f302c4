/* The scan. A warp loads several rows of 512 bytes at once, and tests every position in registers: exactly
 * for a pattern of up to 4 bytes, and otherwise by a hash of 8 bytes. Only a row that passes is looked at
 * again, from the cache. The tile's matches gather as a bitmap in shared memory. */
#include "cuda_compare.cuh"

constexpr int ROW_WORDS = ROW_BYTES / 32;
constexpr int MOST_SCAN_THREADS = 1024;

/* Above this many matches in a tile, the warp writes each word's offsets together. */
constexpr uint32_t CROWDED = 1536;

/* Puts the last BACK words of the lane before in front of a lane's own four; lane 0 gets the end of the row
 * before. Looking back rather than ahead means that no row waits for a later load. */
template <int BACK> DEVICE void extend_row(uint4 row, uint2 *tail, uint32_t *words) {
    bool last = lane_index() == WARP - 1;
    int before = (lane_index() + WARP - 1) % WARP;
    if (BACK == 2)
        words[0] = __shfl_sync(ALL_LANES, last ? tail->x : row.z, before);
    words[BACK - 1] = __shfl_sync(ALL_LANES, last ? tail->y : row.w, before);
    words[BACK] = row.x, words[BACK + 1] = row.y, words[BACK + 2] = row.z, words[BACK + 3] = row.w;
    *tail = make_uint2(row.z, row.w);
}

template <int LOADS> DEVICE void load_rows(const uint8_t *tile, int first, uint4 *rows) {
#pragma unroll
    for (int row = 0; row < LOADS; row++)
        rows[row] = __ldg((const uint4 *)tile + (first + row) * WARP + lane_index());
}

/* The lane's bits for the positions that the warp has yet to decide. */
DEVICE uint32_t open_bits(Progress progress, int64_t lane_start) {
    return bits_below(progress.stop, lane_start) & ~bits_below(progress.next, lane_start);
}

/* Drops the matches that a text's first or last tile has seen in its margins. */
DEVICE void trim_bitmap(Progress progress, int64_t tile_start, uint16_t *bitmap) {
    if (tile_start >= progress.next && tile_start + TILE_BYTES <= progress.stop)
        return;
#pragma unroll 1
    for (int entry = lane_index(); entry < TILE_ROWS * WARP; entry += WARP)
        bitmap[entry] &= (uint16_t)open_bits(progress, tile_start + entry * LANE_BYTES);
}

/* Both kinds of scan return whether the bitmap may hold a match. */
template <int LOADS>
DEVICE bool scan_tiny(const Needle *needle, int64_t offset, Progress progress, uint16_t *bitmap) {
    const uint8_t *tile = needle->pass.text + offset;
    uint2 tail = __ldg((const uint2 *)tile - 1);
    uint32_t pattern = needle->head;
    int length = (int)needle->pass.length;
    uint32_t seen = 0;
#pragma unroll 1
    for (int first = 0; first < TILE_ROWS; first += LOADS) {
        uint4 rows[LOADS];
        load_rows<LOADS>(tile, first, rows);
#pragma unroll
        for (int row = 0; row < LOADS; row++) {
            uint32_t words[5], differences[4] = {};
            extend_row<1>(rows[row], &tail, words);
            add_differences(words, pattern, length, differences);
            uint32_t bits = equal_bits(differences);
            bitmap[(first + row) * WARP + lane_index()] = (uint16_t)bits;
            seen |= bits;
        }
    }
    trim_bitmap(progress, offset - TINY, bitmap);
    return __any_sync(ALL_LANES, seen);
}

/* A bit for each of the rows that passes the filter. */
template <int LOADS>
DEVICE uint32_t filter_rows(const uint8_t *tile, int first, uint32_t hash, uint32_t multiplier, uint2 *tail) {
    uint4 rows[LOADS];
    load_rows<LOADS>(tile, first, rows);
    uint32_t passed = 0;
#pragma unroll
    for (int row = 0; row < LOADS; row++) {
        uint32_t words[6];
        extend_row<2>(rows[row], tail, words);
        if (__any_sync(ALL_LANES, may_match(words, hash, multiplier)))
            passed |= 1u << row;
    }
    return passed;
}

DEVICE uint32_t row_matches(const Needle *needle, int64_t row_start, Progress *progress) {
    int64_t lane_start = row_start + LANE_BYTES * lane_index();
    uint32_t bits = core_matches(needle, lane_start, open_bits(*progress, lane_start));
    return needle->pass.length > CORE ? long_matches(needle, lane_start, bits, progress) : bits;
}

DEVICE void clear_bitmap(uint16_t *bitmap) {
#pragma unroll
    for (int row = 0; row < BITMAP_BYTES / ROW_BYTES; row++)
        ((uint4 *)bitmap)[row * WARP + lane_index()] = make_uint4(0, 0, 0, 0);
    __syncwarp();
}

template <int LOADS>
DEVICE bool scan_filtered(const Needle *needle, int64_t offset, Progress *progress, uint16_t *bitmap) {
    const uint8_t *tile = needle->pass.text + offset;
    uint2 tail = __ldg((const uint2 *)tile - 1);
    uint32_t hash = needle->hash, multiplier = needle->multiplier;
    bool seen = false;
#pragma unroll 1
    for (int first = 0; first < TILE_ROWS; first += LOADS) {
        uint32_t passed = filter_rows<LOADS>(tile, first, hash, multiplier, &tail);
        if (passed && !seen) {
            clear_bitmap(bitmap);
            seen = true;
        }
        for (; passed; passed &= passed - 1) {
            int row = first + __ffs((int)passed) - 1;
            bitmap[row * WARP + lane_index()] =
                (uint16_t)row_matches(needle, offset - needle->lag + row * ROW_BYTES, progress);
        }
    }
    return seen;
}

/* Each lane lists its own row, whose words with a match are the bits of `occupied`. */
DEVICE void list_sparse(const uint32_t *bitmap, uint32_t occupied, uint16_t *list) {
    for (; occupied; occupied &= occupied - 1) {
        int word = lane_index() * ROW_WORDS + __ffs((int)occupied) - 1;
        for (uint32_t bits = bitmap[word]; bits; bits &= bits - 1)
            *list++ = (uint16_t)(32 * word + __ffs((int)bits) - 1);
    }
}

DEVICE void list_crowded(const uint32_t *bitmap, uint16_t *list) {
    uint32_t own = 1u << lane_index(), listed = 0;
#pragma unroll 4
    for (int word = 0; word < TILE_ROWS * ROW_WORDS; word++) {
        uint32_t bits = bitmap[word];
        if (bits & own)
            list[listed + __popc(bits & (own - 1))] = (uint16_t)(32 * word + lane_index());
        listed += __popc(bits);
    }
}

/* Moves the bitmap's matches to the pool, and returns the tile's record. */
DEVICE uint64_t list_tile(const Tiles &job, int pass, int64_t tile, const uint32_t *bitmap) {
    __syncwarp();
    uint32_t own = 0, occupied = 0;
#pragma unroll
    for (int word = 0; word < ROW_WORDS; word++) {
        uint32_t bits = bitmap[lane_index() * ROW_WORDS + word];
        own += __popc(bits);
        occupied |= bits ? 1u << word : 0;
    }
    uint32_t through = running_sum(own), count = __shfl_sync(ALL_LANES, through, WARP - 1);
    unsigned long long place = 0;
    if (count && lane_index() == 0) {
        place = atomicAdd(job.pool_used, count);
        atomicAdd(job.group_counts + pass * job.groups + tile / GROUP_TILES, count);
        merge_count(job.search.counts + pass, count);
    }
    place = __shfl_sync(ALL_LANES, place, 0);
    if (place + count <= (uint64_t)job.search.capacity) {
        if (count > CROWDED)
            list_crowded(bitmap, job.pool + place);
        else
            list_sparse(bitmap, occupied, job.pool + place + (through - own));
    }
    __syncwarp();
    return place << COUNT_BITS | count;
}

/* blockIdx.y is the pass. Blocks start in order, so one pass follows another through the whole text. */
template <int LOADS>
static __global__ void __launch_bounds__(MOST_SCAN_THREADS, 1)
    search_scan(const __grid_constant__ Tiles job) {
    extern __shared__ uint4 bitmaps[];
    int warp = warp_index(), pass = (int)blockIdx.y;
    uint16_t *bitmap = (uint16_t *)((char *)bitmaps + warp * BITMAP_BYTES);
    take_turn();
    const Needle *needle = job.needles + pass;
    int64_t first = ((int64_t)blockIdx.x * (blockDim.x / WARP) + warp) * needle->tiles_per_warp;
    int64_t stop = min64(first + needle->tiles_per_warp, job.tiles);
    Progress progress = {0, 0, min64(stop * TILE_BYTES - needle->lag, needle->pass.starts)};
    for (int64_t tile = first; tile < stop; tile++) {
        int64_t offset = tile * TILE_BYTES;
        bool seen = needle->pass.length <= TINY ? scan_tiny<LOADS>(needle, offset, progress, bitmap)
                                                : scan_filtered<LOADS>(needle, offset, &progress, bitmap);
        uint64_t record = seen ? list_tile(job, pass, tile, (const uint32_t *)bitmap) : 0;
        if (lane_index() == 0)
            job.records[pass * job.tiles + tile] = record;
    }
}

extern "C" const void *search_scan_kernel(int loads) {
    return loads == 8 ? (const void *)search_scan<8> : (const void *)search_scan<4>;
}
