/* A warp's ways of comparing text with a pattern. A lane looks after 16 consecutive start positions, and
 * has a bit for each. */
#pragma once

#include "platform/cuda_device.cuh"
#include "tuned_cuda.h"

constexpr uint32_t EVERY_BYTE = 0x01010101;
constexpr uint32_t LANE_BITS = (1 << LANE_BYTES) - 1;

/* The four bytes from byte `at` of `words` on. */
DEVICE uint32_t four_bytes(const uint32_t *words, int at) {
    return at % 4 ? __funnelshift_r(words[at / 4], words[at / 4 + 1], 8 * (at % 4)) : words[at / 4];
}

/* COUNT words from an address with any alignment. */
template <int COUNT> DEVICE void load_words(const uint8_t *bytes, uint32_t *words) {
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
DEVICE void add_differences(const uint32_t *words, uint32_t piece, int length, uint32_t *differences) {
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
DEVICE uint32_t equal_bits(const uint32_t *differences) {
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
DEVICE uint32_t window_hash(uint32_t low, uint32_t high, uint32_t multiplier) {
    return low + high * multiplier;
}

/* Whether the window may be at any of the lane's positions: a shift, a multiply-add and a comparison each. */
DEVICE bool may_match(const uint32_t *words, uint32_t hash, uint32_t multiplier) {
    bool seen = false;
#pragma unroll
    for (int at = 0; at < LANE_BYTES; at++)
        seen |= window_hash(four_bytes(words, at), four_bytes(words, at + 4), multiplier) == hash;
    return seen;
}

/* The lane's bits for the positions below `stop`. */
DEVICE uint32_t bits_below(int64_t stop, int64_t lane_start) {
    return (1u << max64(0, min64(stop - lane_start, LANE_BYTES))) - 1;
}

/* Keeps the candidates at which the text holds a piece of 5 to 8 bytes, at one cost however many they are. */
DEVICE uint32_t piece_matches(const uint8_t *text, const uint8_t *piece, int width, uint32_t bits) {
    if (!bits)
        return 0;
    uint32_t words[6], letters[2], differences[4] = {};
    load_words<6>(text, words);
    load_words<2>(piece, letters);
    add_differences(words, letters[0], 4, differences);
    add_differences(words + 1, letters[1], width - 4, differences);
    return bits & equal_bits(differences);
}

/* Nonzero if COUNT words differ. */
template <int COUNT> DEVICE uint32_t difference_of(const uint8_t *one, const uint8_t *other) {
    uint32_t left[COUNT], right[COUNT], difference = 0;
    load_words<COUNT>(one, left);
    load_words<COUNT>(other, right);
#pragma unroll
    for (int word = 0; word < COUNT; word++)
        difference |= left[word] ^ right[word];
    return difference;
}

/* Of `length` bytes, which are a window's at least. */
DEVICE bool same_bytes(const uint8_t *one, const uint8_t *other, int length) {
#pragma unroll 1
    for (int at = 0; at < length - WINDOW; at += WINDOW)
        if (difference_of<2>(one + at, other + at))
            return false;
    return !difference_of<2>(one + length - WINDOW, other + length - WINDOW);
}

/* Keeps the candidates at which the text holds the core, of more than 4 bytes. Those that hold its window are
 * compared one by one, unless a lane has so many that taking them all piece by piece is cheaper. */
DEVICE uint32_t core_matches(const Needle *needle, int64_t lane_start, uint32_t bits) {
    constexpr int FEW = 4;
    const uint8_t *text = needle->pass.text + needle->core.offset + lane_start;
    const uint8_t *core = needle->pass.pattern + needle->core.offset;
    int extent = (int)needle->core.extent, window = (int)(needle->window - needle->core.offset);
    bits = piece_matches(text + window, core + window, min(extent, WINDOW), bits);
    if (extent <= WINDOW)
        return bits;
    if (__all_sync(ALL_LANES, __popc(bits) <= FEW)) {
        for (uint32_t left = bits; left; left &= left - 1)
            if (!same_bytes(text + __ffs((int)left) - 1, core, extent))
                bits ^= left & -left;
        return bits;
    }
#pragma unroll 1
    for (int done = 0; done < extent; done += WINDOW) {
        int at = min(done, extent - WINDOW);
        bits = piece_matches(text + at, core + at, WINDOW, bits);
    }
    return bits;
}

/* The equal bytes in whole strides. One warp hides the memory's latency only by fetching far ahead. */
DEVICE int64_t equal_strides(const uint8_t *one, const uint8_t *other, int64_t limit) {
    constexpr int STRIDE = 2 * ROW_BYTES, AHEAD = 8 * STRIDE;
    int64_t equal = 0;
    for (; equal + STRIDE <= limit; equal += STRIDE) {
        int64_t at = equal + lane_index() * LANE_BYTES,
                later = equal + AHEAD + lane_index() * (STRIDE / WARP);
        if (later < limit) {
            prefetch_to_l2(one + later);
            prefetch_to_l2(other + later);
        }
        if (__any_sync(ALL_LANES, difference_of<4>(one + at, other + at) |
                                      difference_of<4>(one + at + ROW_BYTES, other + at + ROW_BYTES)))
            break;
    }
    return equal;
}

/* The warp's CommonLength: a word a lane, and strides once the first step has found no difference. */
static __device__ int64_t warp_common_length(const uint8_t *one, const uint8_t *other, int64_t limit) {
    constexpr int STEP = 4 * WARP;
    for (int64_t equal = 0; equal < limit; equal += STEP) {
        int64_t at = equal + 4 * lane_index();
        uint32_t difference = difference_of<1>(one + at, other + at);
        if (uint32_t lanes = __ballot_sync(ALL_LANES, difference)) {
            int lane = __ffs((int)lanes) - 1;
            return min64(limit,
                         equal + 4 * lane + (__ffs((int)__shfl_sync(ALL_LANES, difference, lane)) - 1) / 8);
        }
        if (equal == 0)
            equal = equal_strides(one + STEP, other + STEP, limit - STEP);
    }
    return limit;
}

/* How far a warp has come with a long pattern. All below `next` is settled, and the last matches
 * lie a shift apart from `run_start` up to there. */
struct Progress {
    int64_t run_start, next;
    int64_t stop; /* the first start position that is not the warp's */
};

/* The lane's bits for the matches of that last run. */
DEVICE uint32_t run_matches(Progress progress, uint32_t shift, int64_t lane_start) {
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
DEVICE uint32_t long_matches(const Needle *needle, int64_t lane_start, uint32_t candidates,
                             Progress *progress) {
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
