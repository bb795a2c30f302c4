/* The last generation as RLE, plaintext or a PBM picture: always the whole torus. */
#include <stdlib.h>

#include "problem.h"

enum { RLE_COLUMNS = 70, BATCH_WORDS = 1 << 20 };

typedef struct {
    FILE *file;
    int64_t width;
    int64_t rows_owed; /* RLE: ends of rows not yet written, since the last ones never are */
    int line_length;
} Writer;

static void put_run(Writer *writer, int64_t count, char tag) {
    char reversed[24] = {tag};
    int length = 1;
    for (int64_t rest = count > 1 ? count : 0; rest; rest /= 10)
        reversed[length++] = (char)('0' + rest % 10);
    if (writer->line_length + length > RLE_COLUMNS) {
        putc_unlocked('\n', writer->file);
        writer->line_length = 0;
    }
    writer->line_length += length;
    while (length)
        putc_unlocked(reversed[--length], writer->file);
}

/* The first column from `column` on whose cell is in that state, or else the width. */
static int64_t next_cell(const uint64_t *row, int64_t width, int64_t column, bool live) {
    for (; column < width; column = (column | 63) + 1) {
        uint64_t matches = (live ? row[column / 64] : ~row[column / 64]) >> column % 64;
        if (matches)
            return column + lowest_bit(matches);
    }
    return width;
}

static void put_rle_row(Writer *writer, const uint64_t *row) {
    for (int64_t column = 0, first; (first = next_cell(row, writer->width, column, true)) < writer->width;) {
        if (writer->rows_owed)
            put_run(writer, writer->rows_owed, '$');
        writer->rows_owed = 0;
        if (first > column)
            put_run(writer, first - column, 'b');
        column = next_cell(row, writer->width, first, false);
        put_run(writer, column - first, 'o');
    }
    writer->rows_owed++;
}

static void put_cells_row(Writer *writer, const uint64_t *row) {
    for (int64_t column = 0; column < writer->width; column++)
        putc_unlocked(".O"[row[column / 64] >> column % 64 & 1], writer -> file);
    putc_unlocked('\n', writer->file);
}

/* A byte's leftmost pixel is its highest bit, and 1 is black. */
static void put_pbm_row(Writer *writer, const uint64_t *row) {
    static const uint8_t reversed[16] = {0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15};
    for (int64_t column = 0; column < writer->width; column += 8) {
        uint64_t cells = row[column / 64] >> column % 64;
        putc_unlocked(reversed[cells & 15] << 4 | reversed[cells >> 4 & 15], writer->file);
    }
}

static void put_rows(Run *run, Writer *writer, void (*put_row)(Writer *writer, const uint64_t *row)) {
    Grid grid = life_grid(run, LIFE_OUTPUT);
    int64_t across = words_across(grid.width), batch = divide_up(BATCH_WORDS, across);
    uint64_t *words = host_allocate(batch * across * 8, "writing the grid", run->error);
    for (int64_t first = 0; words && first < grid.height && !ferror(writer->file); first += batch) {
        int64_t rows = min64(batch, grid.height - first);
        if (!device_read(run->device, words, grid.words + first * across, rows * across * 8, run->error))
            break;
        for (int64_t row = 0; row < rows; row++)
            put_row(writer, words + row * across);
    }
    free(words);
}

bool life_can_save(const char *path, Error *error) {
    return has_extension(path, ".rle") || has_extension(path, ".cells") || has_extension(path, ".pbm") ||
           fail(error, EXIT_USAGE, "LIFE writes .rle, .cells or .pbm, and %s ends in none of them", path);
}

void life_save(Run *run, const char *path, FILE *file) {
    int64_t width = run->job->size[0], height = run->job->size[1], steps = run->job->steps;
    Writer writer = {.file = file, .width = width};
    if (has_extension(path, ".rle")) {
        fprintf(file, "#C Generation %ld\nx = %ld, y = %ld, rule = B3/S23:T%ld,%ld\n", steps, width, height,
                width, height);
        put_rows(run, &writer, put_rle_row);
        put_run(&writer, 1, '!');
        putc('\n', file);
    } else if (has_extension(path, ".cells")) {
        fprintf(file, "!Generation %ld on a torus of %ldx%ld\n", steps, width, height);
        put_rows(run, &writer, put_cells_row);
    } else {
        fprintf(file, "P4\n%ld %ld\n", width, height);
        put_rows(run, &writer, put_pbm_row);
    }
}
