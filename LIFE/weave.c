/* Between the packed and the woven layout. A task is a square of 32 x 32 bits, which is transposed: its
 * packed side has a word from each of a line's 32 stretches. A CPU takes neighbouring squares in the lanes of
 * its vectors. */
#include "course.h"

typedef struct {
    Course course;
    Grid grid;
    uint32_t *lines;
    int64_t start; /* the cell that a line begins with, so that the passes leave it beginning with cell 0 */
} Loom;

typedef uint32_t Words VECTOR;
typedef Words UnalignedWords __attribute__((aligned(4), may_alias));

enum { LANES = sizeof(Words) / 4 };

/* Setting a vector's lane by a variable index would store and load the whole vector each time. */
typedef union {
    Words all;
    uint32_t lanes[LANES];
} Lanes;

#define FOR_LANES(lane, squares) for (int lane = 0; (lane) < LANES && (lane) < (squares).count; (lane)++)
#define FOR_WORDS(i) FOR_UNROLLED(i, 32)

/* Swaps blocks of `side` bits between the words that are `side` apart. */
PORTABLE void swap_blocks(Lanes square[32], int side, uint32_t low_bits) {
    FOR_WORDS(i) {
        if (i & side)
            continue;
        Words change = (square[i].all >> side ^ square[i + side].all) & low_bits;
        square[i].all ^= change << side;
        square[i + side].all ^= change;
    }
}

PORTABLE void transpose(Lanes square[32]) {
    swap_blocks(square, 16, 0x0000ffff);
    swap_blocks(square, 8, 0x00ff00ff);
    swap_blocks(square, 4, 0x0f0f0f0f);
    swap_blocks(square, 2, 0x33333333);
    swap_blocks(square, 1, 0x55555555);
}

PORTABLE uint32_t *packed_row(const Grid *grid, int64_t row) {
    return (uint32_t *)(grid->words + row * words_across(grid->width));
}

/* 32 cells a lane from `column` on. The caller mends those beyond the row's end. */
PORTABLE Words cells_from(const uint32_t *row, int64_t column) {
    const uint32_t *word = row + (column >> 5);
    int shift = (int)(column & 31);
#ifdef __CUDA_ARCH__
    return __funnelshift_r(word[0], word[1], shift);
#else
    return *(const UnalignedWords *)word >> shift | *(const UnalignedWords *)(word + 1) << 1 << (31 - shift);
#endif
}

/* Past the end of a ring of `length` comes its start, as many times as it fits. */
PORTABLE uint32_t mended(uint32_t cells, const uint32_t *row, int64_t column, int64_t length) {
    if (LANES > 1 && column >= length) {
        Words again = cells_from(row, column %= length);
        cells = LANE(again, 0);
    }
    for (int64_t filled = length - column; filled < 32; filled += length)
        cells = (cells & ((1U << filled) - 1)) | row[0] << filled;
    return cells;
}

PORTABLE int64_t step_around(int64_t position, int64_t step, int64_t length) {
    return position + step - (position + step < length ? 0 : length);
}

/* Four words from a multiple of four on lie together in either woven form. */
typedef struct __attribute__((aligned(16))) {
    uint32_t words[4];
} Four;

/* Squares are numbered through the lines, as their tasks are. */
PORTABLE Four *woven_four(const Loom *loom, int64_t square, int i) {
    return (Four *)(loom->lines + 32 * square + word_position(&loom->course, 4 * i));
}

PORTABLE void put_lanes(uint32_t *to, const Lanes *words, Stretch squares) {
    if (squares.count == LANES)
        *(UnalignedWords *)to = words->all;
    else
        FOR_LANES(lane, squares)
            to[lane] = words->lanes[lane];
}

SPAN_KERNEL(life_weave_rows, Loom) {
    int64_t length = args->course.length, step = args->course.words % length;
    FOR_STRETCHES(squares, span, args->course.words / 32, LANES) {
        int64_t start = (args->start + 32 * squares.column) % length, column = start;
        const uint32_t *packed = packed_row(&args->grid, squares.row);
        Lanes square[32];
        FOR_WORDS(i) {
            square[i].all = cells_from(packed, column);
            column = step_around(column, step, length);
        }
        /* In a loop of its own, so that the loads above wait for no branch. */
        column = start;
        FOR_WORDS(i) {
            if (column + 32 * squares.count > length)
                FOR_LANES(lane, squares)
                    square[i].lanes[lane] = mended(square[i].lanes[lane], packed, column + 32 * lane, length);
            column = step_around(column, step, length);
        }
        transpose(square);
        FOR_LANES(lane, squares)
            FOR_UNROLLED(i, 8) {
                Four four;
                FOR_UNROLLED(j, 4)
                    four.words[j] = square[4 * i + j].lanes[lane];
                *woven_four(args, squares.task + lane, i) = four;
            }
    }
}

/* Stores one lane's words from `first` on. */
PORTABLE void put_square(const Loom *loom, const Lanes square[32], int lane, int64_t task, int first) {
    int64_t length = loom->course.length, across = loom->course.words / 32, whole_words = length / 32;
    int64_t word = task % across + first * across;
    uint32_t *packed = packed_row(&loom->grid, task / across);
    UNROLLED
    for (int i = first; i < 32; i++, word += across) {
        if (word < whole_words)
            packed[word] = square[i].lanes[lane];
        else if (word < 2 * words_across(length))
            packed[word] = word > whole_words ? 0 : square[i].lanes[lane] & ((1U << (length & 31)) - 1);
    }
}

/* A long row is stored as vectors, up to its ragged end. A stretch of short rows runs on through them, since
 * each transposition first waits for the stores before it. */
SPAN_KERNEL(life_unweave_rows, Loom) {
    int64_t across = args->course.words / 32;
    Lanes square[32] = {0};
    FOR_STRETCHES(squares, span, across < LANES ? span.stop : across, LANES) {
        FOR_LANES(lane, squares)
            FOR_UNROLLED(i, 8) {
                Four four = *woven_four(args, squares.task + lane, i);
                FOR_UNROLLED(j, 4)
                    square[4 * i + j].lanes[lane] = four.words[j];
            }
        transpose(square);
        int stored = 0;
        if (LANES > 1 && across >= LANES)
            for (int64_t word = squares.column;
                 stored < 32 && word + squares.count <= args->course.length / 32; word += across)
                put_lanes(packed_row(&args->grid, squares.row) + word, &square[stored++], squares);
        if (stored < 32)
            FOR_LANES(lane, squares)
                put_square(args, square, lane, squares.task + lane, stored);
    }
}

/* A row of tasks is 32 columns of the grid. Only a GPU has the split form, and there one lane. */
SPAN_KERNEL(life_weave_columns, Loom) {
    const Course *course = &args->course;
    int64_t step = course->words % course->length;
    Lanes square[32] = {0};
    FOR_STRETCHES(squares, span, course->words, LANES) {
        FOR_LANES(lane, squares) {
            int64_t row = (args->start + squares.column + lane) % course->length;
            FOR_WORDS(i) {
                square[i].lanes[lane] = packed_row(&args->grid, row)[squares.row];
                row = step_around(row, step, course->length);
            }
        }
        transpose(square);
        uint32_t *woven = args->lines + word_position(course, squares.column);
        FOR_WORDS(i) {
            if (32 * squares.row + i < course->lines)
                put_lanes(woven + (32 * squares.row + i) * course->words, &square[i], squares);
        }
    }
}

SPAN_KERNEL(life_unweave_columns, Loom) {
    const Course *course = &args->course;
    FOR_STRETCHES(squares, span, course->words, LANES) {
        const uint32_t *woven = args->lines + word_position(course, squares.column);
        Lanes square[32] = {0};
        FOR_WORDS(i) {
            if (32 * squares.row + i < course->lines)
                square[i].all = *(const UnalignedWords *)(woven + (32 * squares.row + i) * course->words);
        }
        transpose(square);
        FOR_WORDS(i)
            FOR_LANES(lane, squares) {
                int64_t row = squares.column + lane + i * course->words;
                if (row < course->length)
                    packed_row(&args->grid, row)[squares.row] = square[i].lanes[lane];
            }
    }
}

#if HOST_PASS

static void run_loom(Run *run, const Kernel *by_rows, const Kernel *by_columns, Loom loom) {
    const Course *course = &loom.course;
    loom.start = wrapped(-course->generations, course->length);
    if (course->transposed)
        run_span(run, by_columns, &loom, course->words * 2 * words_across(loom.grid.width));
    else
        run_span(run, by_rows, &loom, course->words / 32 * loom.grid.rows.extent);
}

void life_weave(Run *run, const Course *course, Grid grid, uint32_t *lines) {
    run_loom(run, &life_weave_rows, &life_weave_columns, (Loom){*course, grid, lines, 0});
}

void life_unweave(Run *run, const Course *course, Grid grid, uint32_t *lines) {
    run_loom(run, &life_unweave_rows, &life_unweave_columns, (Loom){*course, grid, lines, 0});
}

#endif
