/* What the tuned variants share: a job as a course of passes, each of which takes a board some generations
 * further, and the woven layout in which a cell's neighbours are whole words.
 *
 * A woven line of L words holds cell j + b L of its ring in bit b of word j. Cells beyond the ring's length
 * are those of its next turn, so any length fits. A line is a row of the grid, or a column if transposed. */
#pragma once

#include "problem.h"

BEGIN_C

typedef enum {
    FORM_PACKED, /* as the input and output */
    FORM_WOVEN,  /* a pass moves each line back by a cell a generation, so it reads only to the right */
    FORM_SPLIT   /* woven; of every 32 words, the first halves of the four eights come first */
} Form;

typedef struct {
    Form form;
    bool transposed;
    int64_t length;      /* cells in a line */
    int64_t words;       /* 32-bit words in a line; a multiple of 32 unless packed */
    int64_t lines;       /* of a board, which wraps; halos included */
    int64_t halo;        /* lines at each end that belong to the neighbouring ranks */
    Part computed;       /* the lines that a pass must write */
    int64_t depth;       /* generations in each pass but the last */
    int64_t generations; /* of the whole course */
} Course;

PORTABLE int64_t word_position(const Course *course, int64_t word) {
    if (course->form != FORM_SPLIT)
        return word;
    return (word & ~28) | (word & 4) << 2 | (word & 24) >> 1;
}

/* Word L + i of a woven line is word i shifted down, with a top bit that comes from this place. */
typedef struct {
    int32_t position, bit;
} Seam;

static inline Seam seam_of(const Course *course, int64_t i) {
    int64_t cell = (32 * course->words + i) % course->length;
    Seam seam = {(int32_t)word_position(course, cell % course->words), (int32_t)(cell / course->words)};
    return seam;
}

/* The fewest rows that a rank has, which bounds the depth of a pass under several ranks. */
static inline int64_t deepest_pass(const Job *job) {
    return job->ranks > 1 ? max64(job->size[1] / job->ranks, 1) : INT32_MAX;
}

/* Completes a course from its form, depth and generations; `words` is taken as the least allowed. Ranks
 * trade halos every `passes_per_trade` passes, or as rarely as their rows allow. */
Course life_course(const Job *job, Course course, int64_t passes_per_trade);

/* Of scratch: two boards, from its start. */
int64_t life_course_bytes(const Course *course);

/* `span` is the pass's generations within the course. */
typedef void Pass(Run *run, const uint32_t *from, uint32_t *to, Part span);

/* From the packed grid in `buffer` to the output. */
void life_run_course(Run *run, const Course *course, int buffer, Pass *pass);

/* Between a packed grid and the lines of a board that lie inside its halos. */
void life_weave(Run *run, const Course *course, Grid grid, uint32_t *lines);
void life_unweave(Run *run, const Course *course, Grid grid, uint32_t *lines);

END_C
