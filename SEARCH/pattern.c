/* The critical factorization of a pattern. It is on the clock, so it takes many bytes at a time. */
#include "pattern.h"

#include <endian.h>
#include <string.h>

/* Numbers that order as their bytes do. */
static uint64_t eight_bytes(const uint8_t *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return be64toh(word);
}

int64_t search_common_length(const uint8_t *one, const uint8_t *other, int64_t limit) {
    for (int64_t at = 0; at < limit; at += 8) {
        uint64_t difference = eight_bytes(one + at) ^ eight_bytes(other + at);
        if (difference)
            return min64(limit, at + __builtin_clzll(difference) / 8);
    }
    return limit;
}

/* The first position from `rival` on whose leading bytes do not sort before those at `best`, or one near the
 * pattern's end. It passes 16 positions at a time on their first four bytes, and the others on eight. */
static int64_t next_rival(const uint8_t *pattern, int64_t length, uint64_t flip, int64_t best,
                          int64_t rival) {
    typedef int8_t Vector __attribute__((vector_size(16)));
    uint64_t head = eight_bytes(pattern + best) ^ flip;
    int8_t to_signed = (int8_t)(flip ^ 128);
    Vector letters[4];
    for (int at = 0; at < 4; at++)
        letters[at] = (Vector){0} + (int8_t)(pattern[best + at] ^ to_signed);
    for (; rival + 16 + 8 <= length; rival += 16) {
        Vector bytes, before = {0};
#pragma GCC unroll 4
        for (int at = 3; at >= 0; at--) {
            memcpy(&bytes, pattern + rival + at, sizeof bytes);
            bytes ^= to_signed;
            before = (bytes < letters[at]) | ((bytes == letters[at]) & before);
        }
        uint64_t halves[2];
        memcpy(halves, &before, sizeof halves);
        for (int at = 0; ~(halves[0] & halves[1]) && at < 16; at++)
            if ((eight_bytes(pattern + rival + at) ^ flip) >= head)
                return rival + at;
    }
    return rival;
}

typedef struct {
    int64_t start, period;
} Suffix;

/* The suffix that sorts last, in the order of bytes or, if `flip` is all ones, in its opposite. */
static Suffix greatest_suffix(const uint8_t *pattern, int64_t length, uint64_t flip) {
    int64_t best = 0, rival = 1;
    for (;;) {
        rival = next_rival(pattern, length, flip, best, rival);
        int64_t equal = search_common_length(pattern + best, pattern + rival, length - rival);
        if (rival + equal == length)
            return (Suffix){best, rival - best};
        if ((pattern[rival + equal] ^ flip) < (pattern[best + equal] ^ flip)) {
            rival += equal + 1;
        } else {
            best = max64(best + equal + 1, rival);
            rival = best + 1;
        }
    }
}

Factors search_factors(const uint8_t *pattern, int64_t length) {
    Suffix up = greatest_suffix(pattern, length, 0), down = greatest_suffix(pattern, length, ~UINT64_C(0));
    Suffix right = up.start > down.start ? up : down;
    if (memcmp(pattern, pattern + right.period, (size_t)right.start) == 0)
        return (Factors){right.start, right.period, true};
    return (Factors){right.start, max64(right.start, length - right.start) + 1, false};
}
