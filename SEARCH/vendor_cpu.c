/* The C library's memmem(), called again from one byte after each match. */
#include "threads.h"

#include <string.h>

static void find_by_memmem(const Plan *plan, const Pass *pass, Part part, Matches *matches) {
    (void)plan;
    const uint8_t *from = pass->text + part.offset, *end = from + part.extent + pass->length - 1;
    while ((from = memmem(from, (size_t)(end - from), pass->pattern, (size_t)pass->length)))
        matches_add(matches, from++ - pass->text);
}

static void run_vendor(Run *run) {
    search_on_threads(run, find_by_memmem);
}

const Variant search_vendor_cpu = {
    .name = "vendor",
    .backend = BACKEND_CPU,
    .summary = "the C library's memmem, on a part of the text a thread",
    .plan = search_plan_threads,
    .run = run_vendor,
};
