/* The plain computation behind class U: Knuth, Morris and Pratt's automaton, which is linear on any input.
 * Its first states are replaced by a window of the last few bytes, whose branch is easy to predict. */
#include "verify.h"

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

PORTABLE void tally_chunk(const Automaton *automaton, int64_t first, int64_t stop, Tally *tally) {
    const Pass pass = automaton->pass;
    int64_t head = min64(pass.length, 8), matched = 0;
    uint64_t key = 0, window = 0, mask = 0;
    for (int64_t at = 0; at < head; at++) {
        key = key << 8 | pass.pattern[at];
        mask = mask << 8 | 255;
    }
    /* Past `stop`, it goes on only while a match that began before may be under way. */
    for (int64_t at = first; at < stop + max64(matched, head - 1); at++) {
        window = window << 8 | pass.text[at];
        if (matched >= head)
            matched = advance(pass.pattern, automaton->borders, matched, pass.text[at]);
        else if ((window & mask) == key && at - first + 1 >= head)
            matched = head;
        else
            continue;
        if (matched == pass.length) {
            tally->count++;
            tally->checksum += checksum_term((uint64_t)(automaton->offset + at + 1 - pass.length));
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
    char *memory = device_allocate(run->device, tally_bytes + border_bytes, run->error);
    if (host_borders && memory && device_fill(run->device, memory, 0, tally_bytes, run->error)) {
        tally_passes(run, host_borders, (int32_t *)(memory + tally_bytes), (Tally *)memory);
        device_read(run->device, tallies, memory, tally_bytes, run->error);
    }
    device_free(run->device, memory);
    free(host_borders);
}

#endif
