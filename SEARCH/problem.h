/* SEARCH: every position at which a pattern occurs in a text. A pass is one pattern in one text. */
#pragma once

#include "harness/generator.h"
#include "harness/seam.h"

BEGIN_C

enum {
    SEARCH_TEXTS,    /* this rank's bytes of each text, with a margin before and after each */
    SEARCH_PATTERNS, /* a copy of search_patterns() */
    SEARCH_COUNTS, /* this rank's matches in each pass, fitted or not; then, if there are several, all ranks'
                    */
    SEARCH_POSITIONS /* in the whole text, one pass straight after another; a spare entry follows the capacity
                      */
};

enum {
    CLASS_TEXTS = 2,
    CLASS_PATTERNS = 8, /* for each text */
    MOST_PATTERNS = 1024,
    MOST_PASSES = CLASS_TEXTS * MOST_PATTERNS,
    TEXT_MARGIN = 1 << 15 /* may be read, so that scanning loops need no guards */
};

/* The patterns' bytes follow this header, with no gaps. */
typedef struct {
    int64_t count, longest;
    int64_t starts[MOST_PATTERNS + 1];
} Patterns;

/* job->input */
typedef struct {
    Patterns *patterns;
    uint8_t *text; /* NULL where the patterns are sought in the generated texts */
    int64_t mapped_bytes;
} UserInput;

/* A job as kernels see it. */
typedef struct {
    uint8_t *texts;
    int64_t text_stride;
    Part owned;   /* the start positions that this rank decides; `texts` begins with the first */
    int64_t held; /* bytes: those, and as many more as the longest pattern reaches */
    const Patterns *patterns;
    int pattern_count, passes_per_text, passes;
    uint64_t *counts;
    int64_t *positions;
    int64_t capacity;
} Search;

typedef struct {
    const uint8_t *text, *pattern;
    int64_t length; /* of the pattern */
    int64_t starts; /* a match can start at text[0] to text[starts - 1] */
} Pass;

PORTABLE const uint8_t *pattern_bytes(const Patterns *patterns, int64_t index) {
    return (const uint8_t *)(patterns + 1) + patterns->starts[index];
}

PORTABLE int64_t pattern_length(const Patterns *patterns, int64_t index) {
    return patterns->starts[index + 1] - patterns->starts[index];
}

PORTABLE int64_t patterns_size(const Patterns *patterns) {
    return (int64_t)sizeof *patterns + patterns->starts[patterns->count];
}

/* The first text's passes come first. `search->patterns` must be in the caller's memory. */
PORTABLE Pass pass_of(const Search *search, int index) {
    int pattern = index % search->pattern_count;
    int64_t length = pattern_length(search->patterns, pattern);
    Pass pass = {search->texts + index / search->passes_per_text * search->text_stride,
                 pattern_bytes(search->patterns, pattern), length,
                 max64(0, min64(search->owned.extent, search->held - length + 1))};
    return pass;
}

/* The user's text, or NULL. */
static inline const uint8_t *user_text(const Job *job) {
    return job->input ? ((const UserInput *)job->input)->text : NULL;
}

static inline int text_count(const Job *job) {
    return user_text(job) ? 1 : CLASS_TEXTS;
}

/* The sizes alone, for a plan; and with the run's buffers. */
Search search_sizes(const Job *job);
Search search_of(const Run *run);

/* pass_of() for the host, with pointers into the run's buffers. */
Pass search_device_pass(const Run *run, int index);

/* In host memory: the user's patterns or else the classes'. */
const Patterns *search_patterns(const Job *job);
const Patterns *search_class_patterns(void);

/* Ends every variant's run: several ranks add up their counts, on the clock. */
void search_total_counts(Run *run);

/* Reads this rank's counts and gives their sum, or -1 if one is more than the text has room for. */
int64_t search_read_counts(Run *run, uint64_t counts[MOST_PASSES]);

void search_generate(Run *run);
void search_verify(Run *run, Verdict *verdict);
bool search_load(Job *job, const Sources *sources, Error *error);
void search_unload(void *input);
void search_save(Run *run, const char *path, FILE *file);

extern const Variant search_baseline_cpu, search_tuned_cpu, search_vendor_cpu;
extern const Variant search_baseline_cuda, search_tuned_cuda, search_vendor_cuda;

END_C
