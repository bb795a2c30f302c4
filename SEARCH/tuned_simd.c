/* A stretch of the text goes through a filter on a few of the pattern's bytes, the probes, 64 start positions
 * at a time and without a branch. Then each candidate is compared with a window of 8 bytes, and with the rest
 * of a longer pattern. The filter takes more probes while too many candidates come to nothing: prose needs
 * three and DNA five or six. */
#include "pattern.h"
#include "tuned_cpu.h"

#include <string.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

enum { GROUP = 64, GROUPS = 64, STRETCH = GROUP * GROUPS };
enum { LEAST_PROBES = 2, MOST_PROBES = WINDOW };

/* One more probe costs about as much as this many vain candidates in a stretch. One fewer is tried now and
 * then, since a text changes. */
enum { VAIN_CANDIDATES = 8 * GROUP / VECTOR_BYTES, STRETCHES_BETWEEN_TRIALS = 128 };

enum { NEAR_PREFETCH = 1024 };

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

/* A core draws more from memory when it reads many pages at once. So while the filter goes through one
 * block of `streams` stretches in order, it has the next block's stretches fetched side by side. */
typedef struct {
    uintptr_t streams;
    int32_t offsets[GROUPS];
} Lookahead;

static Lookahead lookahead_of(int streams) {
    Lookahead ahead = {.streams = (uintptr_t)streams};
    for (int group = 0; group < GROUPS; group++)
        ahead.offsets[group] = group % streams * STRETCH + group / streams * GROUP;
    return ahead;
}

static inline const uint8_t *lookahead_from(const Lookahead *ahead, const uint8_t *text) {
    uintptr_t block = ahead->streams * STRETCH, within = (uintptr_t)text & (block - 1);
    return text - within + block + (within / STRETCH * STRETCH >> __builtin_ctzll(ahead->streams));
}

/* Fills in each group's candidates, and returns a bit for each group that has one. The stores go to fixed
 * places: a processor that does not speculate past stores would stall on a growing list. */
PORTABLE uint64_t filter_with(int probes, const Needle *shared, const Lookahead *ahead, const uint8_t *text,
                              uint64_t *candidates) {
    const Needle needle = *shared;
    const uint8_t *near = text + needle.window + NEAR_PREFETCH,
                  *far = lookahead_from(ahead, text + needle.window);
    uint64_t occupied = 0;
#pragma GCC unroll 2
    for (int64_t group = 0; group < GROUPS; group++) {
        __builtin_prefetch(far + ahead->offsets[group], 0, 2);
        __builtin_prefetch(near + GROUP * group);
        candidates[group] = group_candidates(&needle, probes, text + GROUP * group);
        occupied = occupied >> 1 | (uint64_t)(candidates[group] != 0) << (GROUPS - 1);
    }
    return occupied;
}

/* Each number of probes gets a loop of its own, with the letters in registers. */
static uint64_t filter(int probes, const Needle *needle, const Lookahead *ahead, const uint8_t *text,
                       uint64_t *candidates) {
    switch (probes) {
    case 2:
        return filter_with(2, needle, ahead, text, candidates);
    case 3:
        return filter_with(3, needle, ahead, text, candidates);
    case 4:
        return filter_with(4, needle, ahead, text, candidates);
    case 5:
        return filter_with(5, needle, ahead, text, candidates);
    case 6:
        return filter_with(6, needle, ahead, text, candidates);
    default:
        return filter_with(MOST_PROBES, needle, ahead, text, candidates);
    }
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
    const Pass pass = *shared;
    const Needle needle = needle_of(&pass);
    const Lookahead ahead = lookahead_of(PLAN_DETAIL(const Tuning, plan)->streams);
    int probes = LEAST_PROBES;
    for (int64_t next = part.offset, stop = part.offset + part.extent; next < stop;) {
        int64_t first = next / STRETCH * STRETCH, vain = 0;
        uint64_t candidates[GROUPS];
        for (uint64_t occupied = filter(probes, &needle, &ahead, pass.text + first, candidates); occupied;
             occupied &= occupied - 1) {
            int64_t group = __builtin_ctzll(occupied);
            uint64_t bits = candidates[group];
            do {
                int64_t candidate = first + GROUP * group + __builtin_ctzll(bits);
                if (!window_matches(&needle, pass.text + candidate))
                    vain++;
                else if (candidate >= next && candidate < stop)
                    next = list_from(&needle, &pass, candidate, stop, matches);
            } while (bits &= bits - 1);
        }
        next = max64(next, first + STRETCH);
        if (vain > VAIN_CANDIDATES)
            probes++;
        else if (first / STRETCH % STRETCHES_BETWEEN_TRIALS == 0 && probes > LEAST_PROBES)
            probes--;
    }
}
