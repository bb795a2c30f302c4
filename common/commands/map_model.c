/* Each thread's tasks and the balance of load, without walking the tasks. */
#include "commands/map.h"

#include <stdlib.h>

Shape mapping_origin(const Mapping *mapping) {
    int64_t rim = mapping->kind == MAP_BOX;
    return shape_of(rim, rim, rim);
}

Shape mapping_extent(const Mapping *mapping) {
    Shape size = mapping->size, rim = mapping_origin(mapping);
    return shape_of(size.x - 2 * rim.x, size.y - 2 * rim.y, size.z - 2 * rim.z);
}

/* The launches in which the thread that starts at `point` has a task. */
static Shape busy_launches(const Mapping *mapping, Shape point) {
    Shape origin = mapping_origin(mapping), extent = mapping_extent(mapping), reach = mapping_reach(mapping);
    return shape_of(divide_up(max64(origin.x + extent.x - point.x, 0), reach.x),
                    divide_up(max64(origin.y + extent.y - point.y, 0), reach.y),
                    divide_up(max64(origin.z + extent.z - point.z, 0), reach.z));
}

Shape mapping_launches(const Mapping *mapping) {
    return mapping_covers(mapping) ? busy_launches(mapping, mapping_origin(mapping)) : shape_of(1, 1, 1);
}

Place mapping_place(const Mapping *mapping, int64_t thread, Shape launch) {
    Shape origin = mapping_origin(mapping), reach = mapping_reach(mapping);
    return (Place){.grid_size = mapping->grid,
                   .block_size = mapping->block,
                   .block = position_in(thread / volume(mapping->block), mapping->grid),
                   .thread = position_in(thread % volume(mapping->block), mapping->block),
                   .offset = {origin.x + launch.x * reach.x, origin.y + launch.y * reach.y,
                              origin.z + launch.z * reach.z}};
}

static Place first_place(const Mapping *mapping, int64_t thread) {
    return mapping_place(mapping, thread, shape_of(0, 0, 0));
}

Claim mapping_claim(const Mapping *mapping, int64_t thread) {
    return claim_at(mapping, first_place(mapping, thread));
}

int64_t mapping_load(const Mapping *mapping, int64_t thread) {
    if (!mapping_covers(mapping))
        return mapping_claim(mapping, thread).count;
    return volume(busy_launches(mapping, point_of(first_place(mapping, thread))));
}

int64_t mapping_task(const Mapping *mapping, int64_t thread, int64_t index) {
    if (!mapping_covers(mapping)) {
        Claim claim = mapping_claim(mapping, thread);
        return claim.first + index * claim.step;
    }
    Shape launch = position_in(index, busy_launches(mapping, point_of(first_place(mapping, thread))));
    return claim_at(mapping, mapping_place(mapping, thread, launch)).first;
}

static void add_load(Balance *balance, Load load) {
    if (load.threads == 0)
        return;
    int i = 0;
    while (i < balance->count && balance->loads[i].tasks != load.tasks)
        i++;
    balance->count += i == balance->count;
    balance->loads[i] = (Load){load.tasks, balance->loads[i].threads + load.threads};
}

/* Tasks dealt out in turn leave some threads with one more than the others. */
static Load dealt(int64_t tasks, int64_t threads, bool one_more) {
    return (Load){tasks / threads + one_more, one_more ? tasks % threads : threads - tasks % threads};
}

static int heaviest_first(const void *left, const void *right) {
    const Load *a = left, *b = right;
    return (a->tasks < b->tasks) - (a->tasks > b->tasks);
}

Balance mapping_balance(const Mapping *mapping) {
    Balance balance = {0};
    int64_t threads = mapping_threads(mapping), blocks = volume(mapping->grid);
    if (mapping->kind == MAP_CHUNK) {
        add_load(&balance, (Load){mapping_load(mapping, 0), threads - blocks});
        add_load(&balance, (Load){mapping_load(mapping, volume(mapping->block) - 1), blocks - 1});
        add_load(&balance, (Load){mapping_load(mapping, threads - 1), 1});
    } else {
        Shape extent = mapping_extent(mapping);
        Shape reach = mapping_covers(mapping) ? mapping_reach(mapping) : shape_of(threads, 1, 1);
        for (int more = 0; more < 8; more++) {
            Load x = dealt(extent.x, reach.x, more & 1), y = dealt(extent.y, reach.y, more & 2),
                 z = dealt(extent.z, reach.z, more & 4);
            add_load(&balance, (Load){x.tasks * y.tasks * z.tasks, x.threads * y.threads * z.threads});
        }
    }
    qsort(balance.loads, (size_t)balance.count, sizeof(Load), heaviest_first);
    return balance;
}

Term trace_term(const Mapping *mapping, int64_t entry, int64_t step) {
    int64_t columns = mapping->size.x;
    return (Term){entry / columns * mapping->depth + step, step * columns + entry % columns};
}

int64_t trace_sum(const Mapping *mapping, int64_t entry, int64_t steps) {
    int64_t sum = 0;
    for (int64_t step = 0; step < steps; step++) {
        Term term = trace_term(mapping, entry, step);
        sum += term.a * term.b;
    }
    return sum;
}
