/* A warp's ways of comparing text with a pattern. A lane looks after 16 consecutive start positions, and
 * has a bit for each. */
#pragma once

#include "tiles.cuh"

constexpr uint32_t EVERY_BYTE = 0x01010101;
constexpr uint32_t LANE_BITS = (1 << LANE_BYTES) - 1;

/* The four bytes from byte `at` of `words` on. */
static __device__ __forceinline__ uint32_t four_bytes(const uint32_t *words, int at) {
    return at % 4 ? __funnelshift_r(words[at / 4], words[at / 4 + 1], 8 * (at % 4)) : words[at / 4];
}

/* COUNT words from an address with any alignment. */
template <int COUNT>
static __device__ __forceinline__ void load_words(const uint8_t *bytes, uint32_t *words) {
    uint32_t skew = (uint32_t)((uintptr_t)bytes % 4), aligned[COUNT + 1];
#pragma unroll
    for (int word = 0; word <= COUNT; word++)
        aligned[word] = __ldg((const uint32_t *)(bytes - skew) + word);
#pragma unroll
    for (int word = 0; word < COUNT; word++)
        words[word] = __funnelshift_r(aligned[word], aligned[word + 1], 8 * skew);
}

/* Compares the first `length` bytes of `piece`, four at most, at each position: one logic operation takes a
 * byte at four positions. A shorter piece has its last byte compared again, which needs no branch. */
static __device__ __forceinline__ void add_differences(const uint32_t *words, uint32_t piece, int length,
                                                       uint32_t *differences) {
#pragma unroll
    for (int turn = 0; turn < 4; turn++) {
        uint32_t at = turn ? min(turn, length - 1) : 0, letter = __byte_perm(piece, 0, 0x1111 * at);
#pragma unroll
        for (int word = 0; word < 4; word++)
            differences[word] |=
                (turn ? __funnelshift_r(words[word], words[word + 1], 8 * at) : words[word]) ^ letter;
    }
}

/* A bit for each byte of the differences that is zero, gathered by dot products. */
static __device__ __forceinline__ uint32_t equal_bits(const uint32_t *differences) {
    uint32_t halves[2] = {};
#pragma unroll
    for (int word = 0; word < 4; word++) {
        uint32_t low_bits = (differences[word] & 0x7f * EVERY_BYTE) + 0x7f * EVERY_BYTE;
        uint32_t zeros = ~(low_bits | differences[word]) & 0x80 * EVERY_BYTE;
        halves[word / 2] = __dp4a(zeros, word % 2 ? 0x80402010u : 0x08040201u, halves[word / 2]);
    }
    return (halves[0] + (halves[1] << 8)) >> 7;
}

/* The filter's hash of a window. The multiplier's low zero bits drop the bytes beyond a short pattern. */
static __device__ __forceinline__ uint32_t window_hash(uint32_t low, uint32_t high, uint32_t multiplier) {
    return low + high * multiplier;
}

/* Whether the window may be at any of the lane's positions: a shift, a multiply-add and a comparison each. */
static __device__ __forceinline__ bool may_match(const uint32_t *words, uint32_t hash, uint32_t multiplier) {
    bool seen = false;
#pragma unroll
    for (int at = 0; at < LANE_BYTES; at++)
        seen |= window_hash(four_bytes(words, at), four_bytes(words, at + 4), multiplier) == hash;
    return seen;
}

/* The lane's bits for the positions below `stop`. */
static __device__ __forceinline__ uint32_t bits_below(int64_t stop, int64_t lane_start) {
    return (1u << max64(0, min64(stop - lane_start, LANE_BYTES))) - 1;
}

/* Keeps the candidates at which the text holds the core, of more than 4 bytes: its window first, then 8 bytes
 * at a time. The cost is the same however many candidates there are. */
static __device__ __forceinline__ uint32_t core_matches(const Needle *needle, int64_t lane_start,
                                                        uint32_t bits) {
    const uint8_t *text = needle->pass.text + lane_start, *pattern = needle->pass.pattern;
    int first = (int)needle->core.offset, extent = (int)needle->core.extent, width = min(extent, WINDOW);
    int at = (int)needle->window;
    for (int done = 0; __any_sync(ALL_LANES, bits); done += WINDOW) {
        if (bits) {
            uint32_t words[6], piece[2], differences[4] = {};
            load_words<6>(text + at, words);
            load_words<2>(pattern + at, piece);
            add_differences(words, piece[0], 4, differences);
            add_differences(words + 1, piece[1], width - 4, differences);
            bits &= equal_bits(differences);
        }
        if (done >= extent || extent <= WINDOW)
            break;
        at = first + min(done, extent - WINDOW);
    }
    return bits;
}

static __device__ __forceinline__ uint32_t word_difference(const uint8_t *one, const uint8_t *other, int at) {
    uint32_t left, right;
    load_words<1>(one + at + 4 * lane_index(), &left);
    load_words<1>(other + at + 4 * lane_index(), &right);
    return left ^ right;
}

/* The warp's CommonLength. After each 128 equal bytes it tries strides of 1024, whose loads overlap. */
static __device__ int64_t warp_common_length(const uint8_t *one, const uint8_t *other, int64_t limit) {
    constexpr int STEP = 4 * LANES, STRIDE = 8 * STEP;
    int64_t equal = 0;
    bool striding = true;
    while (equal < limit) {
        uint32_t difference = word_difference(one + equal, other + equal, 0);
        uint32_t lanes = __ballot_sync(ALL_LANES, difference);
        if (lanes) {
            int lane = __ffs((int)lanes) - 1;
            equal += 4 * lane + (__ffs((int)__shfl_sync(ALL_LANES, difference, lane)) - 1) / 8;
            break;
        }
        for (equal += STEP; striding && equal + STRIDE <= limit; equal += striding ? STRIDE : 0) {
#pragma unroll
            for (int at = 0; at < STRIDE; at += STEP)
                difference |= word_difference(one + equal, other + equal, at);
            striding = !__any_sync(ALL_LANES, difference);
        }
    }
    return min64(equal, limit);
}

/* How far a warp has come with a long pattern. All below `next` is settled, and the last matches
 * lie a shift apart from `run_start` up to there. */
struct Progress {
    int64_t run_start, next;
    int64_t stop; /* the first start position that is not the warp's */
};

/* The lane's bits for the matches of that last run. */
static __device__ __forceinline__ uint32_t run_matches(Progress progress, uint32_t shift,
                                                       int64_t lane_start) {
    uint32_t bits = bits_below(progress.next, lane_start) & ~bits_below(progress.run_start, lane_start);
    if (!bits || shift == 1)
        return bits;
    uint32_t comb = 0;
    for (uint32_t at = (uint32_t)(progress.next - lane_start) % shift; at < LANE_BYTES; at += shift)
        comb |= 1u << at;
    return bits & comb;
}

/* Settles a row's candidates for a pattern longer than its core, one after another and with the whole warp.
 */
static __device__ __forceinline__ uint32_t long_matches(const Needle *needle, int64_t lane_start,
                                                        uint32_t candidates, Progress *progress) {
    uint32_t bits = 0;
    for (;;) {
        bits |= run_matches(*progress, (uint32_t)needle->factors.shift, lane_start);
        candidates &= ~bits_below(progress->next, lane_start);
        uint32_t lanes = __ballot_sync(ALL_LANES, candidates);
        if (!lanes)
            return bits;
        int64_t candidate =
            __shfl_sync(ALL_LANES, lane_start + __ffs((int)candidates) - 1, __ffs((int)lanes) - 1);
        Settled settled =
            settle(&needle->pass, &needle->factors, candidate, progress->stop, warp_common_length);
        progress->next = settled.next;
        progress->run_start = settled.matches ? candidate : settled.next;
    }
}
