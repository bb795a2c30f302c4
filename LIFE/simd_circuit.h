/* circuit.h's functions for processors whose logic has only two inputs, where its gates would take 19.5
 * instructions a cell. Here a triple takes 4, merging two takes 6 for both their cells, and 10 finish a
 * cell: 17. The gates were found by simulated annealing. Define Word first. */
#pragma once

#include "platform/portable.h"

/* The count in Gray's code, which is a gate cheaper than binary: 00, 11, 01, 10. */
typedef struct {
    Word odd, mixed;
} Triple;

PORTABLE Triple triple_of(Word a, Word b, Word c) {
    Triple triple = {(a ^ b) ^ c, (a ^ b) | (a ^ c)};
    return triple;
}

typedef struct {
    Word first_odd, odd;
    Word both_twos; /* each triple has two live cells or three */
    Word blend, blend_or_odd;
} Shared;

PORTABLE Shared share(Triple first, Triple second) {
    Word second_twos = second.odd ^ second.mixed, odd = first.odd ^ second.odd,
         blend = second_twos ^ first.mixed;
    Shared shared = {first.odd, odd, (first.odd ^ first.mixed) & second_twos, blend, blend | odd};
    return shared;
}

/* A block holds 3 or 4 live cells just when `needed` is set and `barred` is not. */
PORTABLE Word next_state(Word cell, Shared shared, Triple third) {
    Word unlike = shared.first_odd ^ third.odd;
    Word barred = (shared.blend ^ third.mixed) ^ (shared.odd & ~unlike);
    Word needed = shared.both_twos ^ (shared.blend_or_odd | unlike);
    return ((shared.odd ^ third.odd) | cell) & needed & ~barred;
}
