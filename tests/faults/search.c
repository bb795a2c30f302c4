#include "../../SEARCH/problem.h"
#include "faults.h"

static void add_to(Run *run, void *entry, int64_t amount) {
    int64_t value = 0;
    device_read(run->device, &value, entry, sizeof value, run->error);
    value += amount;
    device_write(run->device, entry, &value, sizeof value, run->error);
}

static void move_one_position(Run *run) {
    uint64_t counts[MOST_PASSES];
    add_to(run, search_of(run).positions + search_read_counts(run, counts) - 1, -1);
}

/* The count and the checksum stay right. */
static void swap_positions(Run *run) {
    int64_t *positions = search_of(run).positions, pair[2] = {0, 0};
    device_read(run->device, pair, positions, sizeof pair, run->error);
    add_to(run, positions, pair[1] - pair[0]);
    add_to(run, positions + 1, pair[0] - pair[1]);
}

static void drop_last_match(Run *run) {
    Search search = search_of(run);
    add_to(run, search.counts + search.passes - 1, -1);
}

static void count_only(Run *run) {
    device_fill(run->device, search_of(run).positions, 0xff, run->plan->buffers[SEARCH_POSITIONS].bytes,
                run->error);
}

const Fault search_faults[] = {
    {"one-position", move_one_position},
    {"out-of-order", swap_positions},
    {"dropped-match", drop_last_match},
    {"counts-only", count_only},
    {0},
};
