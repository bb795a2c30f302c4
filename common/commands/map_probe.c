/* Every thread reports the claim that its own coordinates give it, and the multiprocessor that ran it. */
#include "commands/map.h"

typedef struct {
    Claim claim;
    int64_t unit;
} Report;

typedef struct {
    Mapping mapping;
    Shape origin, launches;
    Report *reports; /* launch after launch, in thread order */
} ProbeArgs;

PORTABLE int multiprocessor(void) {
    int unit = 0;
#ifdef __CUDA_ARCH__
    asm volatile("mov.u32 %0, %%smid;" : "=r"(unit));
#endif
    return unit;
}

KERNEL(map_report, ProbeArgs) {
    Shape reach = mapping_reach(&args->mapping), origin = args->origin;
    Shape launch = shape_of((place.offset.x - origin.x) / reach.x, (place.offset.y - origin.y) / reach.y,
                            (place.offset.z - origin.z) / reach.z);
    Report report = {claim_at(&args->mapping, place), multiprocessor()};
    args->reports[number_in(launch, args->launches) * mapping_threads(&args->mapping) +
                  thread_number(place)] = report;
}

#if HOST_PASS

#include <stdlib.h>
#include <string.h>

enum { MOST_REPORTS = 1 << 24, MOST_LAUNCHES = 1 << 18 };

static bool collect(const Mapping *mapping, const Device *device, Report *reports, int64_t bytes,
                    Error *error) {
    Launch launch = {.name = "map", .kernel = &map_report, .grid = mapping->grid, .block = mapping->block};
    if (!launch_check(device, &launch, error))
        return false;
    ProbeArgs args = {*mapping, mapping_origin(mapping), mapping_launches(mapping),
                      device_allocate(device, bytes, error)};
    if (!args.reports)
        return false;
    device_fill(device, args.reports, 0xff, bytes, error);
    if (mapping_covers(mapping))
        device_cover(device, &launch, &args, args.origin, mapping_extent(mapping), error);
    else
        device_launch(device, &launch, &args, args.origin, error);
    bool collected = !failed(error) && device_read(device, reports, args.reports, bytes, error);
    device_free(device, args.reports);
    return collected;
}

static bool agree(const Mapping *mapping, const Report *reports, int64_t count, Error *error) {
    int64_t threads = mapping_threads(mapping);
    Shape launches = mapping_launches(mapping);
    for (int64_t i = 0; i < count; i++) {
        Claim got = reports[i].claim;
        Claim due =
            claim_at(mapping, mapping_place(mapping, i % threads, position_in(i / threads, launches)));
        if (memcmp(&got, &due, sizeof(due)) != 0)
            return fail(error, EXIT_WRONG,
                        "thread %ld of launch %ld took %ld tasks from %ld on, where the mapping gives it %ld "
                        "from %ld on",
                        i % threads, i / threads, got.count, got.first, due.count, due.first);
    }
    return true;
}

int *mapping_probe(const Mapping *mapping, const Device *device, Error *error) {
    int64_t launches = volume(mapping_launches(mapping)), threads = mapping_threads(mapping);
    if (launches > MOST_LAUNCHES || threads > MOST_REPORTS / launches) {
        error_set(error, EXIT_USAGE,
                  "a kernel reports on at most %d threads in %d launches; leave out --backend for a summary",
                  MOST_REPORTS, MOST_LAUNCHES);
        return NULL;
    }
    int64_t count = launches * threads, bytes = count * (int64_t)sizeof(Report);
    int64_t blocks = launches * volume(mapping->grid);
    Report *reports = host_allocate(bytes, "the threads' reports", error);
    int *units = NULL;
    if (reports && collect(mapping, device, reports, bytes, error) && agree(mapping, reports, count, error))
        units = host_allocate(blocks * (int64_t)sizeof(int), "the blocks' multiprocessors", error);
    for (int64_t block = 0; units && block < blocks; block++)
        units[block] = (int)reports[block * volume(mapping->block)].unit;
    free(reports);
    return units;
}

#endif
