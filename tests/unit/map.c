/* The four mappings, at random shapes. The examples of docs/mappings.md are in tests/cli/map.sh. */
#include "commands/map.h"

#include <stdlib.h>

#include "platform/control.h"
#include "unit.h"

static Shape random_shape(int64_t least, int64_t most) {
    int64_t x = random_between(least, most), y = random_between(least, most);
    return shape_of(x, y, random_between(least, most));
}

static Mapping random_mapping(MappingKind kind) {
    Mapping mapping = {.kind = kind, .depth = random_between(1, 30)};
    mapping.grid = random_shape(1, 3);
    mapping.block = random_shape(1, 5);
    mapping.size = kind == MAP_BOX ? random_shape(3, 14) : random_shape(1, 40);
    if (kind == MAP_TILE)
        mapping.size.z = 1;
    if (!mapping_covers(&mapping))
        mapping.size = shape_of(random_between(1, random_between(0, 1) ? 60 : 5000), 1, 1);
    return mapping;
}

static bool is_task(const Mapping *mapping, int64_t number) {
    Shape at = position_in(number, mapping->size), size = mapping->size;
    return mapping->kind != MAP_BOX ||
           (at.x % (size.x - 1) != 0 && at.y % (size.y - 1) != 0 && at.z % (size.z - 1) != 0);
}

static void expect_one_owner_each(const Mapping *mapping) {
    int64_t cells = volume(mapping->size), wrong = 0;
    int *owners = calloc((size_t)cells, sizeof *owners);
    for (int64_t thread = 0; thread < mapping_threads(mapping); thread++)
        for (int64_t i = 0; i < mapping_load(mapping, thread); i++) {
            int64_t task = mapping_task(mapping, thread, i);
            if (task >= 0 && task < cells)
                owners[task]++;
            else
                wrong++;
        }
    for (int64_t number = 0; number < cells; number++)
        wrong += owners[number] != is_task(mapping, number);
    EXPECT(wrong == 0, "mapping %d: %ld of %ld tasks have no owner or several", mapping->kind, wrong, cells);
    free(owners);
}

TEST(each_task_has_exactly_one_owner) {
    for (int trial = 0; trial < 800; trial++) {
        Mapping mapping = random_mapping((MappingKind)(trial % 4));
        expect_one_owner_each(&mapping);
    }
}

TEST(the_balance_counts_what_a_walk_over_the_threads_finds) {
    for (int trial = 0; trial < 400; trial++) {
        Mapping mapping = random_mapping((MappingKind)(trial % 4));
        Balance balance = mapping_balance(&mapping);
        int64_t counted = 0;
        for (int i = 0; i < balance.count; i++) {
            int64_t found = 0;
            for (int64_t thread = 0; thread < mapping_threads(&mapping); thread++)
                found += mapping_load(&mapping, thread) == balance.loads[i].tasks;
            EXPECT(found == balance.loads[i].threads, "trial %d: %ld threads take %ld tasks, not %ld", trial,
                   found, balance.loads[i].tasks, balance.loads[i].threads);
            EXPECT(i == 0 || balance.loads[i].tasks < balance.loads[i - 1].tasks, "trial %d: out of order",
                   trial);
            counted += found;
        }
        EXPECT(counted == mapping_threads(&mapping), "trial %d: %ld threads are counted", trial, counted);
    }
}

TEST(launched_threads_take_what_the_mapping_gives_them) {
    FOR_EACH_BACKEND(backend) {
        Device device;
        Error error = {0};
        device_open(&device, (DeviceChoice){(int)backend, DEVICE_ANY, backend == BACKEND_CPU}, &error);
        int highest = 0;
        for (int trial = 0; trial < 40 && !failed(&error); trial++) {
            Mapping mapping = random_mapping((MappingKind)(trial % 4));
            int *units = mapping_probe(&mapping, &device, &error);
            for (int64_t block = 0; units && block < volume(mapping.grid); block++)
                highest = (int)max64(highest, units[block]);
            free(units);
        }
        EXPECT(!failed(&error), "%s", error.text);
        EXPECT((highest > 0) == (backend == BACKEND_CUDA), "the highest multiprocessor is %d", highest);
    }
}
