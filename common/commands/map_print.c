/* A mapping as tables: by thread if it is small, by block if it is larger, and always its balance. */
#include "commands/map.h"

#include "harness/text.h"
#include "records/table.h"

enum {
    LISTED_THREADS = 1024,
    LISTED_BLOCKS = 256,
    LISTED_TASKS = 32,
    SUMMED_THREADS = 1 << 20,
    MOST_UNITS = 4096 /* multiprocessors are numbered below this */
};

static Short position_text(Shape position) {
    Short text = {0};
    append(text.text, sizeof(text.text), "(%ld,%ld,%ld)", position.x, position.y, position.z);
    return text;
}

static const char *plural(int64_t count, const char *ending) {
    return count == 1 ? "" : ending;
}

static void print_heading(const Mapping *mapping) {
    Shape size = mapping->size;
    int64_t tasks = volume(mapping_extent(mapping)), launches = volume(mapping_launches(mapping));
    if (mapping->kind == MAP_STRIDE)
        printf("stride: %ld task%s", tasks, plural(tasks, "s"));
    else if (mapping->kind == MAP_TILE)
        printf("tile: the entries of a %ld x %ld matrix, numbered row by row", size.y, size.x);
    else if (mapping->kind == MAP_BOX)
        printf("box: the %ld interior point%s of %s, from offset (1,1,1)", tasks, plural(tasks, "s"),
               shape_text(size).text);
    else
        printf("chunk: the start positions in %ld byte%s, for a pattern of %ld", tasks, plural(tasks, "s"),
               mapping->depth);
    printf("\ngrid %s, block %s: %ld thread%s in %ld launch%s\n\n", shape_text(mapping->grid).text,
           shape_text(mapping->block).text, mapping_threads(mapping), plural(mapping_threads(mapping), "s"),
           launches, plural(launches, "es"));
}

static Table table_with_units(const char *before, const int *units, const char *after) {
    char headings[128] = "";
    append(headings, sizeof(headings), "%s,%s%s", before, units ? ">multiprocessor," : "", after);
    return table_new(headings);
}

static void add_tasks(Table *table, const Mapping *mapping, int64_t thread) {
    char text[1024] = "";
    int64_t load = mapping_load(mapping, thread);
    int64_t most = mapping->kind == MAP_BOX ? LISTED_TASKS / 4 : LISTED_TASKS;
    for (int64_t i = 0; i < load; i++) {
        if (load > most && i == 4) {
            append(text, sizeof(text), " ...");
            i = load - 1;
        }
        int64_t task = mapping_task(mapping, thread, i);
        if (mapping->kind == MAP_BOX)
            append(text, sizeof(text), " %s", position_text(position_in(task, mapping->size)).text);
        else
            append(text, sizeof(text), " %ld", task);
    }
    table_cell(table, "%ld", load);
    table_cell(table, "%s", load ? text + 1 : "idle");
}

static void add_chunk(Table *table, Claim claim) {
    table_cell(table, "%ld", claim.first);
    table_cell(table, "%ld", claim.end);
    if (claim.count)
        table_cell(table, "%ld", claim.count);
    else
        table_cell(table, "idle");
}

static void add_thread(Table *table, const Mapping *mapping, int64_t thread) {
    Place place = mapping_place(mapping, thread, shape_of(0, 0, 0));
    table_cell(table, "%ld", thread);
    table_cell(table, "%s", position_text(place.block).text);
    table_cell(table, "%s", position_text(place.thread).text);
}

static void print_threads(const Mapping *mapping, const int *units) {
    bool chunks = mapping->kind == MAP_CHUNK;
    Table table =
        table_with_units(">number,block,thread", units, chunks ? ">start,>end,>owns" : ">owns,tasks");
    for (int64_t thread = 0; thread < mapping_threads(mapping); thread++) {
        add_thread(&table, mapping, thread);
        if (units)
            table_cell(&table, "%d", units[thread / volume(mapping->block)]);
        if (chunks)
            add_chunk(&table, mapping_claim(mapping, thread));
        else
            add_tasks(&table, mapping, thread);
    }
    table_print(&table, stdout);
    printf("\n");
}

static void print_blocks(const Mapping *mapping, const int *units) {
    Table table = table_with_units("block", units, ">tasks,>idle threads");
    int64_t threads = volume(mapping->block);
    for (int64_t block = 0; block < volume(mapping->grid); block++) {
        int64_t tasks = 0, idle = 0;
        for (int64_t thread = 0; thread < threads; thread++) {
            int64_t load = mapping_load(mapping, block * threads + thread);
            tasks += load;
            idle += load == 0;
        }
        table_cell(&table, "%s", position_text(position_in(block, mapping->grid)).text);
        if (units)
            table_cell(&table, "%d", units[block]);
        table_cell(&table, "%ld", tasks);
        table_cell(&table, "%ld", idle);
    }
    table_print(&table, stdout);
    printf("\n");
}

static void print_balance(const Mapping *mapping) {
    Balance balance = mapping_balance(mapping);
    Table table = table_new(">threads,>tasks each");
    for (int i = 0; i < balance.count; i++) {
        table_cell(&table, "%ld", balance.loads[i].threads);
        table_cell(&table, "%ld", balance.loads[i].tasks);
    }
    table_print(&table, stdout);
    Load lightest = balance.loads[balance.count - 1];
    int64_t threads = mapping_threads(mapping);
    double mean = (double)volume(mapping_extent(mapping)) / (double)threads;
    printf("\nIdle threads: %ld of %ld\n", lightest.tasks ? 0 : lightest.threads, threads);
    printf("Load balance: %.1f%% (the mean load over the heaviest)\n",
           100 * mean / (double)balance.loads[0].tasks);
}

static void print_units(const Mapping *mapping, const int *units) {
    int64_t blocks[MOST_UNITS] = {0}, used = 0, least = INT64_MAX, most = 0;
    int64_t launched = volume(mapping->grid) * volume(mapping_launches(mapping));
    for (int64_t block = 0; block < launched; block++)
        blocks[units[block] % MOST_UNITS]++;
    for (int unit = 0; unit < MOST_UNITS; unit++) {
        used += blocks[unit] > 0;
        least = blocks[unit] ? min64(least, blocks[unit]) : least;
        most = max64(most, blocks[unit]);
    }
    printf("Multiprocessors: %ld used; blocks on each: least %ld, most %ld\n", used, least, most);
    printf("Every thread on the GPU reported what the mapping gives it.\n");
}

static void add_steps(Table *table, const Mapping *mapping, int64_t thread, int64_t entry) {
    for (int64_t step = 0; step < mapping->depth; step++) {
        Term term = trace_term(mapping, entry, step);
        add_thread(table, mapping, thread);
        table_cell(table, "add A[%ld] B[%ld]", term.a, term.b);
        table_cell(table, "%ld", trace_sum(mapping, entry, step + 1));
    }
    add_thread(table, mapping, thread);
    table_cell(table, "save C[%ld]", entry);
    table_cell(table, "%ld", trace_sum(mapping, entry, mapping->depth));
}

static void print_trace(const Mapping *mapping) {
    int64_t entries = volume(mapping->size), columns = mapping->size.x;
    printf("\nC = A B, where A and B hold 0, 1, 2, ... row by row: %ld terms, %ld entries\n\n",
           entries * mapping->depth, entries);
    Table table = table_new(">number,block,thread,step,>sum");
    for (int64_t thread = 0; thread < mapping_threads(mapping); thread++)
        for (int64_t i = 0; i < mapping_load(mapping, thread); i++)
            add_steps(&table, mapping, thread, mapping_task(mapping, thread, i));
    table_print(&table, stdout);
    printf("\nC =\n");
    int width = snprintf(NULL, 0, " %ld", trace_sum(mapping, entries - 1, mapping->depth));
    for (int64_t entry = 0; entry < entries; entry++)
        printf("%*ld%s", width, trace_sum(mapping, entry, mapping->depth),
               entry % columns == columns - 1 ? "\n" : "");
}

void mapping_print(const Mapping *mapping, const int *units, bool trace) {
    print_heading(mapping);
    if (mapping_threads(mapping) <= LISTED_THREADS)
        print_threads(mapping, units);
    else if (volume(mapping->grid) <= LISTED_BLOCKS && mapping_threads(mapping) <= SUMMED_THREADS)
        print_blocks(mapping, units);
    print_balance(mapping);
    if (units)
        print_units(mapping, units);
    if (trace)
        print_trace(mapping);
}
