/* The positions, one to a line. */
#include <stdlib.h>

#include "problem.h"

enum { POSITIONS_AT_ONCE = 1 << 16, LONGEST_LINE = 32 };

/* Writes the digits and `after` so that they end at `end`, and returns their start. */
static char *prepend(char *end, int64_t number, char after) {
    *--end = after;
    do
        *--end = (char)('0' + number % 10);
    while (number /= 10);
    return end;
}

typedef struct {
    int64_t positions[POSITIONS_AT_ONCE];
    char text[POSITIONS_AT_ONCE * LONGEST_LINE];
} Batch;

/* `pass` is negative where lines do not name it. */
static void write_batch(Batch *batch, int64_t count, int pass, FILE *file) {
    char *end = batch->text + sizeof batch->text, *start = end;
    while (count--) {
        start = prepend(start, batch->positions[count], '\n');
        if (pass >= 0)
            start = prepend(start, pass, '\t');
    }
    fwrite(start, 1, (size_t)(end - start), file);
}

void search_save(Run *run, const char *path, FILE *file) {
    Search search = search_of(run);
    uint64_t counts[MOST_PASSES];
    search_read_counts(run, counts);
    Batch *batch = host_allocate(sizeof *batch, path, run->error);
    const int64_t *positions = search.positions;
    for (int pass = 0; pass < search.passes && !failed(run->error); pass++) {
        for (int64_t left = (int64_t)counts[pass]; left > 0 && !ferror(file);) {
            int64_t count = min64(left, POSITIONS_AT_ONCE);
            if (!device_read(run->device, batch->positions, positions, 8 * count, run->error))
                break;
            write_batch(batch, count, search.passes > 1 ? pass : -1, file);
            positions += count;
            left -= count;
        }
    }
    free(batch);
}
