/* The plain computation behind class U: Knuth, Morris and Pratt's automaton, which is linear on any input.
 * While it is in its first state, a simple scan finds the next place that holds the pattern's first bytes. */
#include <string.h>

#include "verify.h"

enum { HEAD = 8 };

typedef struct {
    Pass pass;
    int64_t offset;         /* of the text on this rank */
    int64_t chunk;          /* start positions in a task */
    const int32_t *borders; /* borders[n]: the longest proper prefix of the first n bytes that ends them */
    Tally *tally;
} Automaton;

PORTABLE int64_t advance(const uint8_t *pattern, const int32_t *borders, int64_t matched, uint8_t byte) {
    while (matched > 0 && pattern[matched] != byte)
        matched = borders[matched];
    return matched + (pattern[matched] == byte);
}

/* next_head(): the first start position from `first` on that holds the pattern's first `head` bytes, or one
 * from `stop` on if there is none. */
#ifdef VECTOR_BYTES

typedef int8_t Vector VECTOR __attribute__((aligned(1), may_alias));

PORTABLE int64_t next_head(Pass pass, int64_t head, int64_t first, int64_t stop) {
    for (; first < stop; first += VECTOR_BYTES) {
        Vector difference = {0};
        for (int at = 0; at < HEAD; at++) {
            int64_t byte = min64(at, head - 1);
            difference |= *(const Vector *)(pass.text + first + byte) ^ (int8_t)pass.pattern[byte];
        }
        Vector equal = difference == 0;
        uint64_t words[VECTOR_BYTES / 8], any = 0;
        memcpy(words, &equal, sizeof words);
        for (int word = 0; word < COUNT_OF(words); word++)
            any |= words[word];
        for (int lane = 0; any && lane < VECTOR_BYTES; lane++)
            if (equal[lane])
                return first + lane;
    }
    return stop;
}

#else

PORTABLE int64_t next_head(Pass pass, int64_t head, int64_t first, int64_t stop) {
    uint64_t key = 0, window = 0, mask = 0;
    for (int64_t at = 0; at < head; at++) {
        key = key << 8 | pass.pattern[at];
        window = at ? window << 8 | pass.text[first + at - 1] : 0;
        mask = mask << 8 | 255;
    }
    for (; first < stop; first++) {
        window = window << 8 | pass.text[first + head - 1];
        if ((window & mask) == key)
            break;
    }
    return first;
}

#endif

PORTABLE void tally_chunk(const Automaton *automaton, int64_t first, int64_t stop, Tally *tally) {
    const Pass pass = automaton->pass;
    int64_t head = min64(pass.length, HEAD), matched = 0;
    /* `at` bytes have been read. Past `stop`, it goes on only while a match that began before is under way.
     */
    for (int64_t at = first; at - matched < stop;) {
        if (matched > 0) {
            matched = advance(pass.pattern, automaton->borders, matched, pass.text[at++]);
        } else if ((at = next_head(pass, head, at, stop)) < stop) {
            matched = head;
            at += head;
        }
        if (matched == pass.length) {
            tally->count++;
            tally->checksum += checksum_term((uint64_t)(automaton->offset + at - pass.length));
            matched = automaton->borders[matched];
        }
    }
}

SPAN_KERNEL(search_automaton, Automaton) {
    Tally tally = {0, 0};
    FOR_SPAN(task, span) {
        tally_chunk(args, task * args->chunk, min64((task + 1) * args->chunk, args->pass.starts), &tally);
    }
    if (tally.count) {
        merge_count(&args->tally->count, tally.count);
        merge_count(&args->tally->checksum, tally.checksum);
    }
}

#if HOST_PASS

#include <stdlib.h>

static void find_borders(const uint8_t *pattern, int64_t length, int32_t *borders) {
    borders[0] = borders[1] = 0;
    for (int64_t at = 1; at < length; at++)
        borders[at + 1] = (int32_t)advance(pattern, borders, borders[at], pattern[at]);
}

static void tally_passes(Run *run, int32_t *host_borders, int32_t *borders, Tally *tallies) {
    Search search = search_of(run);
    for (int index = 0; index < search.passes; index++) {
        Pass pass = search_device_pass(run, index);
        find_borders(pattern_bytes(search_patterns(run->job), index % search.pattern_count), pass.length,
                     host_borders);
        device_write(run->device, borders, host_borders, 4 * (pass.length + 1), run->error);
        Automaton automaton = {pass, search.owned.offset,
                               min64(100 + pass.starts / 65536, 4000) + pass.length, borders,
                               tallies + index};
        run_span(run, &search_automaton, &automaton, divide_up(pass.starts, automaton.chunk));
    }
}

void search_plain(Run *run, Tally *tallies) {
    int64_t tally_bytes = search_sizes(run->job).passes * (int64_t)sizeof(Tally);
    int64_t border_bytes = 4 * (search_patterns(run->job)->longest + 1);
    int32_t *host_borders = host_allocate(border_bytes, "the verifier's table", run->error);
    char *memory = run_totals(run, tally_bytes + border_bytes);
    if (host_borders && memory)
        tally_passes(run, host_borders, (int32_t *)(memory + tally_bytes), (Tally *)memory);
    run_collect(run, tallies, memory, tally_bytes);
    free(host_borders);
}

#endif
