/* What the tuned variants learn from a pattern, and how they settle a candidate in linear time.
 *
 * A filter proposes the start positions at which a few of the pattern's bytes occur. Comparing the whole
 * pattern at each could cost its length times the text's. Crochemore and Perrin's two-way method (1991)
 * cuts the pattern at a critical position and compares the right part first: every byte that was compared
 * there rules out one more start position, so the work is linear whatever the filter proposes. */
#pragma once

#include "problem.h"

BEGIN_C

enum {
    WINDOW = 8, /* bytes that a filter looks at */
    CORE = 64   /* bytes around the critical position, among which the window lies */
};

typedef struct {
    int64_t critical;
    int64_t shift; /* no two occurrences of the right part lead to matches nearer than this */
    bool periodic; /* the shift is the pattern's period */
} Factors;

Factors search_factors(const uint8_t *pattern, int64_t length);

/* How many bytes are equal from `one` and `other` on, up to `limit`. It may read 256 bytes further. */
typedef int64_t CommonLength(const uint8_t *one, const uint8_t *other, int64_t limit);

CommonLength search_common_length;

PORTABLE Part core_of(int64_t length, int64_t critical) {
    Part core = {max64(0, min64(critical - CORE / 2, length - CORE)), min64(length, CORE)};
    return core;
}

/* The least distance at which a window can recur. The window with the greatest makes the best filter:
 * it holds the b of aaa...ab. */
PORTABLE int window_period(const uint8_t *window) {
    uint64_t bytes = 0;
    for (int at = 0; at < WINDOW; at++)
        bytes |= (uint64_t)window[at] << 8 * at;
    int period = WINDOW;
    for (int shift = WINDOW - 1; shift > 0; shift--)
        if ((bytes ^ bytes >> 8 * shift) << 8 * shift == 0)
            period = shift;
    return period;
}

/* There are matches at the candidate and then one each `shift`, `matches` in all, and no others before
 * `next`. */
typedef struct {
    int64_t matches, next;
} Settled;

/* `stop` is the first start position that is someone else's. */
PORTABLE Settled settle(const Pass *pass, const Factors *factors, int64_t candidate, int64_t stop,
                        CommonLength *common_length) {
    const uint8_t *text = pass->text + candidate;
    int64_t critical = factors->critical, shift = factors->shift, right = pass->length - critical;
    int64_t equal = common_length(text + critical, pass->pattern + critical, right);
    Settled settled = {0, candidate + (equal < right ? equal + 1 : shift)};
    if (equal < right || common_length(text, pass->pattern, critical) < critical)
        return settled;
    settled.matches = 1;
    if (factors->periodic) {
        const uint8_t *end = text + pass->length;
        int64_t repeated = common_length(end, end - shift, stop - 1 - candidate);
        if (repeated >= shift)
            settled.matches += repeated / shift;
    }
    settled.next = candidate + settled.matches * shift;
    return settled;
}

END_C
