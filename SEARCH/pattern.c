/* The critical factorization of a pattern, eight bytes at a time. */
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

typedef struct {
    int64_t start, period;
} Suffix;

/* The suffix that sorts last, in the order of bytes or, if `flip` is all ones, in its opposite. */
static Suffix greatest_suffix(const uint8_t *pattern, int64_t length, uint64_t flip) {
    int64_t best = 0, rival = 1;
    for (;;) {
        uint64_t head = eight_bytes(pattern + best) ^ flip;
        while (rival + 8 <= length && (eight_bytes(pattern + rival) ^ flip) < head)
            rival++;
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
