/* The passes on the CPU's threads. Each thread searches one part of the text and lists its matches in pages
 * from a common pool, so that matches may crowd anywhere; then each copies its list to its place. */
#pragma once

#include "problem.h"

enum { PAGE_POSITIONS = 511 };

typedef struct Page {
    int64_t positions[PAGE_POSITIONS];
    struct Page *next;
} Page;

/* There is always room at `free`. Once the pool is used up, a list only counts. */
typedef struct {
    int64_t *free, *end;
    Page *first, *last;
    int64_t full_pages;
    struct Pool *pool;
    Page spill;
} Matches;

void matches_turn_page(Matches *matches);

static inline void matches_add(Matches *matches, int64_t position) {
    *matches->free++ = position;
    if (matches->free == matches->end)
        matches_turn_page(matches);
}

/* Lists, in order, the matches that start in `part`. */
typedef void Finder(const Plan *plan, const Pass *pass, Part part, Matches *matches);

void search_plan_threads(Plan *plan);
void search_on_threads(Run *run, Finder *find);
