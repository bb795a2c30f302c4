/* Between the packed and the woven layout. A task is a square of 32 x 32 bits, which is transposed: its
 * packed side has a word from each of a line's 32 stretches. */
#include "course.h"

typedef struct {
    Course course;
    Grid grid;
    uint32_t *lines;
    int64_t start; /* the cell that a line begins with, so that the passes leave it beginning with cell 0 */
} Loom;

#ifdef __CUDA_ARCH__
#define UNROLLED _Pragma("unroll")
#else
#define UNROLLED
#endif

/* One of five like rounds. It swaps blocks of `side` bits between the two halves of the words and then
 * interleaves the halves, which brings the next bit of a word's index to the top. */
PORTABLE void swap_blocks(uint32_t square[32], int side, uint32_t low_bits) {
    uint32_t next[32];
    UNROLLED VECTORISED for (int i = 0; i < 16; i++) {
        uint32_t change = (square[i] >> side ^ square[i + 16]) & low_bits;
        next[2 * i] = square[i] ^ change << side;
        next[2 * i + 1] = square[i + 16] ^ change;
    }
    UNROLLED VECTORISED for (int i = 0; i < 32; i++) square[i] = next[i];
}

PORTABLE void transpose(uint32_t square[32]) {
    swap_blocks(square, 16, 0x0000ffff);
    swap_blocks(square, 8, 0x00ff00ff);
    swap_blocks(square, 4, 0x0f0f0f0f);
    swap_blocks(square, 2, 0x33333333);
    swap_blocks(square, 1, 0x55555555);
}

PORTABLE uint32_t *packed_row(const Grid *grid, int64_t row) {
    return (uint32_t *)(grid->words + row * words_across(grid->width));
}

/* Up to 32 cells from `column` on. The caller drops those beyond the row's end. */
PORTABLE uint32_t cells_from(const uint32_t *row, int64_t column) {
    const uint32_t *word = row + (column >> 5);
    return (uint32_t)(((uint64_t)word[1] << 32 | word[0]) >> (column & 31));
}

PORTABLE int64_t step_around(int64_t position, int64_t step, int64_t length) {
    return position + step - (position + step < length ? 0 : length);
}

/* Four words from a multiple of four on lie together in either woven form. */
typedef struct __attribute__((aligned(16))) {
    uint32_t words[4];
} FourWords;

PORTABLE void copy_four(uint32_t *to, const uint32_t *from) {
    *(FourWords *)to = *(const FourWords *)from;
}

#define SQUARE(name) uint32_t name[32] __attribute__((aligned(16)))

SPAN_KERNEL(life_weave_rows, Loom) {
    const Course *course = &args->course;
    int64_t squares = course->words / 32, step = course->words % course->length;
    FOR_SPAN(task, span) {
        int64_t row = task / squares, first = task % squares * 32;
        int64_t start = (args->start + first) % course->length, column = start;
        const uint32_t *packed = packed_row(&args->grid, row);
        SQUARE(square);
        UNROLLED for (int i = 0; i < 32; i++) {
            square[i] = cells_from(packed, column);
            column = step_around(column, step, course->length);
        }
        /* In a loop of its own, so that the loads above wait for no branch. */
        column = start;
        UNROLLED for (int i = 0; i < 32; i++) {
            for (int64_t filled = course->length - column; filled < 32; filled += course->length)
                square[i] = (square[i] & ((1U << filled) - 1)) | packed[0] << filled;
            column = step_around(column, step, course->length);
        }
        transpose(square);
        UNROLLED for (int i = 0; i < 32; i += 4)
            copy_four(args->lines + row * course->words + word_position(course, first + i), square + i);
    }
}

SPAN_KERNEL(life_unweave_rows, Loom) {
    const Course *course = &args->course;
    int64_t squares = course->words / 32, whole_words = course->length / 32;
    FOR_SPAN(task, span) {
        int64_t row = task / squares, word = task % squares;
        SQUARE(square);
        UNROLLED for (int i = 0; i < 32; i += 4)
            copy_four(square + i, args->lines + row * course->words + word_position(course, 32 * word + i));
        transpose(square);
        uint32_t *packed = packed_row(&args->grid, row);
        UNROLLED for (int i = 0; i < 32; i++, word += squares) {
            if (word < whole_words)
                packed[word] = square[i];
            else if (word < 2 * words_across(course->length))
                packed[word] = word > whole_words ? 0 : square[i] & ((1U << (course->length & 31)) - 1);
        }
    }
}

SPAN_KERNEL(life_weave_columns, Loom) {
    const Course *course = &args->course;
    int64_t step = course->words % course->length;
    FOR_SPAN(task, span) {
        int64_t word = task % course->words, across = task / course->words;
        int64_t row = (args->start + word) % course->length;
        SQUARE(square);
        UNROLLED for (int i = 0; i < 32; i++) {
            square[i] = packed_row(&args->grid, row)[across];
            row = step_around(row, step, course->length);
        }
        transpose(square);
        uint32_t *woven = args->lines + word_position(course, word);
        UNROLLED for (int i = 0; i < 32; i++) {
            if (32 * across + i < course->lines)
                woven[(32 * across + i) * course->words] = square[i];
        }
    }
}

SPAN_KERNEL(life_unweave_columns, Loom) {
    const Course *course = &args->course;
    FOR_SPAN(task, span) {
        int64_t word = task % course->words, across = task / course->words;
        const uint32_t *woven = args->lines + word_position(course, word);
        SQUARE(square);
        UNROLLED for (int i = 0; i < 32; i++) square[i] =
            32 * across + i < course->lines ? woven[(32 * across + i) * course->words] : 0;
        transpose(square);
        UNROLLED for (int i = 0; i < 32; i++) {
            if (word + i * course->words < course->length)
                packed_row(&args->grid, word + i * course->words)[across] = square[i];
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
