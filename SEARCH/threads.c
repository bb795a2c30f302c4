#include "threads.h"

#include <omp.h>

typedef struct Pool {
    Page *pages;
    int64_t count, taken;
} Pool;

/* The scratch holds these pages, then a count for each thread. */
static int64_t pages_needed(const Plan *plan) {
    return search_sizes(plan->job).capacity / PAGE_POSITIONS + plan->device->threads;
}

void search_plan_threads(Plan *plan) {
    plan_scratch(plan, pages_needed(plan) * (int64_t)sizeof(Page) + 8L * plan->device->threads);
}

static void take_page(Matches *matches) {
    Pool *pool = matches->pool;
    int64_t index = __atomic_fetch_add(&pool->taken, 1, __ATOMIC_RELAXED);
    matches->last = index < pool->count ? pool->pages + index : &matches->spill;
    matches->free = matches->last->positions;
    matches->end = matches->free + PAGE_POSITIONS;
}

void matches_turn_page(Matches *matches) {
    Page *full = matches->last;
    take_page(matches);
    full->next = matches->last;
    matches->full_pages++;
}

static int64_t list_matches(const Plan *plan, Finder *find, Pass pass, Matches *matches) {
    take_page(matches);
    matches->first = matches->last;
    matches->full_pages = 0;
    Part part = part_of(pass.starts, omp_get_num_threads(), omp_get_thread_num());
    if (part.extent)
        find(plan, &pass, part, matches);
    return matches->full_pages * PAGE_POSITIONS + (matches->free - matches->last->positions);
}

static void copy_matches(const Page *page, int64_t count, int64_t offset, int64_t *positions) {
    for (int64_t done = 0; done < count; done += PAGE_POSITIONS, page = page->next) {
        int64_t here = min64(PAGE_POSITIONS, count - done);
#pragma omp simd
        for (int64_t index = 0; index < here; index++)
            positions[done + index] = offset + page->positions[index];
    }
}

void search_on_threads(Run *run, Finder *find) {
    Search search = search_of(run);
    Pool pool = {(Page *)run->scratch, pages_needed(run->plan), 0};
    int64_t *counts = (int64_t *)(pool.pages + pool.count);
    run_phase(run, "search");
#pragma omp parallel
    {
        int thread = omp_get_thread_num();
        Matches matches = {.pool = &pool};
        int64_t earlier_passes = 0;
        for (int pass = 0; pass < search.passes; pass++) {
            counts[thread] = list_matches(run->plan, find, pass_of(&search, pass), &matches);
#pragma omp barrier
            int64_t place = earlier_passes, count = 0;
            for (int other = 0; other < omp_get_num_threads(); other++) {
                place += other < thread ? counts[other] : 0;
                count += counts[other];
            }
            earlier_passes += count;
            if (earlier_passes <= search.capacity)
                copy_matches(matches.first, counts[thread], search.owned.offset, search.positions + place);
            if (thread == 0) {
                search.counts[pass] = (uint64_t)count;
                pool.taken = 0;
            }
#pragma omp barrier
        }
    }
    search_total_counts(run);
}
