#include <string.h>
#include <sys/random.h>

#include "harness/generator.h"
#include "harness/seam.h"

/* The sum of each word's draw at its own position, so threads can add their parts in any order. */
uint64_t digest_bytes(uint64_t digest, const void *bytes, int64_t length) {
    const char *start = bytes;
    int64_t words = length / 8;
    uint64_t sum = 0, tail = 0;
#pragma omp parallel for reduction(+ : sum) if (length > 1 << 20)
    for (int64_t i = 0; i < words; i++) {
        uint64_t word;
        memcpy(&word, start + 8 * i, 8);
        sum += draw(word, 0, (uint64_t)i);
    }
    if (length % 8)
        memcpy(&tail, start + 8 * words, (size_t)(length % 8));
    return draw(draw(digest, 1, (uint64_t)length) + sum, 2, tail);
}

uint64_t fresh_seed(void) {
    uint64_t seed;
    return getentropy(&seed, sizeof seed) == 0 ? seed : draw(0, 0, (uint64_t)(wall_seconds() * 1e9));
}
