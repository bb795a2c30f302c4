/* A mapping as JSON Lines. They hold only whole numbers and can be long, so they are printed as they go. */
#include "commands/map.h"

static void print_position(const char *key, Shape position) {
    printf("\"%s\":[%ld,%ld,%ld],", key, position.x, position.y, position.z);
}

static void print_tasks(const Mapping *mapping, int64_t thread) {
    printf("\"tasks\":[");
    for (int64_t i = 0, load = mapping_load(mapping, thread); i < load; i++)
        printf("%s%ld", i ? "," : "", mapping_task(mapping, thread, i));
    printf("]");
}

static void print_steps(const Mapping *mapping, int64_t thread) {
    printf(",\"steps\":[");
    for (int64_t i = 0; i < mapping_load(mapping, thread); i++) {
        int64_t entry = mapping_task(mapping, thread, i);
        printf("%s", i ? "," : "");
        for (int64_t step = 0; step < mapping->depth; step++) {
            Term term = trace_term(mapping, entry, step);
            printf("{\"add\":[%ld,%ld]},", term.a, term.b);
        }
        printf("{\"save\":%ld,\"value\":%ld}", entry, trace_sum(mapping, entry, mapping->depth));
    }
    printf("]");
}

void mapping_print_json(const Mapping *mapping, const int *units, bool trace) {
    for (int64_t thread = 0; thread < mapping_threads(mapping); thread++) {
        Place place = mapping_place(mapping, thread, shape_of(0, 0, 0));
        printf("{");
        print_position("block", place.block);
        print_position("thread", place.thread);
        if (mapping->kind == MAP_CHUNK) {
            Claim claim = claim_at(mapping, place);
            printf("\"start\":%ld,\"end\":%ld", claim.first, claim.end);
        } else
            print_tasks(mapping, thread);
        if (trace)
            print_steps(mapping, thread);
        if (units)
            printf(",\"multiprocessor\":%d", units[thread / volume(mapping->block)]);
        printf("}\n");
    }
}
