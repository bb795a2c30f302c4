/* A stretch of the text goes through a filter on a few of the pattern's bytes, 64 start positions at a time,
 * which lists the groups that hold a candidate. Then each candidate is compared with a window of 8 bytes, and
 * with the rest of a longer pattern. Neither the list nor a short pattern's match costs a branch, which on a
 * text of four letters would go the wrong way too often. */
#include "pattern.h"
#include "tuned_cpu.h"

#include <string.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

enum { GROUP = 64, MOST_PROBES = 8, GROUPS = 64 };

typedef uint8_t Vector __attribute__((vector_size(VECTOR_BYTES)));

typedef struct {
    Factors factors;
    int64_t window;
    uint64_t key, key_mask; /* the window's bytes */
    int64_t probes[MOST_PROBES];
    Vector letters[MOST_PROBES];
} Needle;

static inline uint64_t zero_bytes(Vector bytes) {
#if VECTOR_BYTES == 64
    return _mm512_testn_epi8_mask((__m512i)bytes, (__m512i)bytes);
#elif VECTOR_BYTES == 32
    return (uint32_t)_mm256_movemask_epi8((__m256i)(bytes == 0));
#elif defined(__x86_64__)
    return (uint32_t)_mm_movemask_epi8((__m128i)(bytes == 0));
#else
    typedef uint64_t Halves __attribute__((vector_size(16)));
    Halves sums = ((Halves)(bytes == 0) & 0x8040201008040201) * 0x0101010101010101 >> 56;
    return sums[0] | sums[1] << 8;
#endif
}

static int64_t best_window(const Pass *pass, int64_t critical) {
    Part core = core_of(pass->length, critical);
    int64_t best = core.offset;
    int best_period = 0;
    for (int64_t at = best; at + WINDOW <= core.offset + core.extent && best_period < WINDOW; at++) {
        int period = window_period(pass->pattern + at);
        if (period > best_period) {
            best = at;
            best_period = period;
        }
    }
    return best;
}

/* The probes are the window's distinct letters, then its other bytes; a short window's are used again. */
static void choose_probes(const uint8_t *pattern, int64_t width, Needle *needle) {
    const uint8_t *window = pattern + needle->window;
    int count = 0;
    for (int repeated = 0; repeated < 2; repeated++)
        for (int64_t at = width - 1; at >= 0; at--)
            if ((memchr(window, window[at], (size_t)at) != NULL) == repeated)
                needle->probes[count++] = needle->window + at;
    for (; count < MOST_PROBES; count++)
        needle->probes[count] = needle->probes[0];
    for (int probe = 0; probe < MOST_PROBES; probe++)
        needle->letters[probe] = (Vector){0} + pattern[needle->probes[probe]];
}

static Needle needle_of(const Pass *pass) {
    Needle needle = {.factors = search_factors(pass->pattern, pass->length)};
    int64_t width = min64(pass->length, WINDOW);
    needle.window = best_window(pass, needle.factors.critical);
    memcpy(&needle.key, pass->pattern + needle.window, (size_t)width);
    memset(&needle.key_mask, 0xff, (size_t)width);
    choose_probes(pass->pattern, width, &needle);
    return needle;
}

PORTABLE uint64_t group_candidates(const Needle *needle, int probes, const uint8_t *text) {
    uint64_t bits = 0;
#pragma GCC unroll 4
    for (int at = 0; at < GROUP; at += VECTOR_BYTES) {
        Vector difference = {0};
#pragma GCC unroll 8
        for (int probe = 0; probe < probes; probe++) {
            Vector bytes;
            memcpy(&bytes, text + needle->probes[probe] + at, sizeof bytes);
            difference |= bytes ^ needle->letters[probe];
        }
        bits |= zero_bytes(difference) << at;
    }
    return bits;
}

/* Fills in each group's candidates, and returns a bit for each group that has one. */
PORTABLE uint64_t filter(const Needle *shared, int probes, const uint8_t *text, int64_t prefetch,
                         int64_t near, uint64_t *candidates) {
    const Needle needle = *shared;
    uint64_t occupied = 0;
#pragma GCC unroll 4
    for (int group = 0; group < GROUPS; group++, text += GROUP) {
        __builtin_prefetch(text + prefetch, 0, 2);
        if (near)
            __builtin_prefetch(text + near);
        candidates[group] = group_candidates(&needle, probes, text);
        occupied = occupied >> 1 | (uint64_t)(candidates[group] != 0) << 63;
    }
    return occupied;
}

static inline bool window_matches(const Needle *needle, const uint8_t *text) {
    uint64_t bytes;
    memcpy(&bytes, text + needle->window, sizeof bytes);
    return (bytes & needle->key_mask) == needle->key;
}

/* Lists the matches from a candidate on, and returns the first start position that is not settled. */
static inline int64_t list_from(const Needle *needle, const Pass *pass, int64_t candidate, int64_t stop,
                                Matches *matches) {
    if (pass->length <= WINDOW) {
        matches_add(matches, candidate);
        return candidate + 1;
    }
    Settled settled = settle(pass, &needle->factors, candidate, stop, search_common_length);
    for (int64_t match = 0; match < settled.matches; match++)
        matches_add(matches, candidate + match * needle->factors.shift);
    return settled.next;
}

void ISA_NAME(search_find)(const Plan *plan, const Pass *shared, Part part, Matches *matches) {
    const Tuning tuning = *PLAN_DETAIL(const Tuning, plan);
    const Pass pass = *shared;
    const Needle needle = needle_of(&pass);
    int64_t next = part.offset, stop = part.offset + part.extent;
    while (next < stop) {
        int64_t first = next / GROUP * GROUP;
        uint64_t candidates[GROUPS], occupied;
        switch (tuning.probes) {
#define CASE(n)                                                                                              \
    case n:                                                                                                  \
        occupied = filter(&needle, n, pass.text + first, needle.window + tuning.prefetch, tuning.near - 1,   \
                          candidates);                                                                       \
        break;
            CASE(2) CASE(3) CASE(5) CASE(6) CASE(8) default : CASE(4)
        }
        for (; occupied; occupied &= occupied - 1) {
            int group = __builtin_ctzll(occupied);
            uint64_t bits = candidates[group];
            do {
                int64_t candidate = first + GROUP * group + __builtin_ctzll(bits);
                if (window_matches(&needle, pass.text + candidate) && candidate >= next && candidate < stop)
                    next = list_from(&needle, &pass, candidate, stop, matches);
            } while (bits &= bits - 1);
        }
        next = max64(next, first + GROUP * GROUPS);
    }
}
