/* gridmark map */
#include "commands/map.h"

#include <stdlib.h>

#include "commands/request.h"
#include "harness/text.h"

#define MAPPING_NAMES "stride,tile,box,chunk"
#define MOST_TASKS (INT64_C(1) << 50)

enum { MOST_JSON_ITEMS = 1 << 24, MOST_TRACE_TERMS = 1 << 12 };

static const Option map_options[] = {
    {"tasks", "N", "stride: how many tasks"},
    {"size", "SIZE", "tile: M x N x K of the product; box: points along each axis; chunk: bytes of text"},
    {"grid", "XxYxZ", "blocks; by default one, or for tile and box as many as cover the tasks"},
    {"block", "XxYxZ", "threads in a block; by default 32, or 16x16 for tile and 8x4x2 for box"},
    {"pattern-length", "M", "chunk: bytes of the pattern; 1 by default"},
    {"trace", NULL, "tile: each thread's steps through a small product, and its result"},
    {"backend", "cpu|cuda", "cuda has a kernel report what each thread took, and on which multiprocessor"},
    {"device", "N", "the GPU for that"},
    {"json", NULL, "print a line of JSON for each thread"},
    {0},
};

static bool read_kind(const Arguments *arguments, Mapping *mapping, Error *error) {
    int kind = arguments->operand_count == 1 ? list_find(MAPPING_NAMES, arguments->operands[0]) : -1;
    if (kind < 0)
        return fail(error, EXIT_USAGE, "map needs one mapping: stride, tile, box or chunk");
    mapping->kind = (MappingKind)kind;
    const struct {
        const char *option;
        bool applies;
    } own[] = {{"tasks", kind == MAP_STRIDE},
               {"size", kind != MAP_STRIDE},
               {"pattern-length", kind == MAP_CHUNK},
               {"trace", kind == MAP_TILE}};
    for (int i = 0; i < COUNT_OF(own); i++)
        if (option_value(arguments, own[i].option) && !own[i].applies)
            return fail(error, EXIT_USAGE, "--%s does not apply to the %s mapping", own[i].option,
                        arguments->operands[0]);
    return true;
}

/* One number stands for every axis, and a product without a K has as many terms as columns. */
static bool read_axes(const char *text, Mapping *mapping, Error *error) {
    int64_t axes[3] = {0};
    int given = parse_extents("--size", text, MOST_TASKS, axes, error);
    if (!given)
        return false;
    for (int axis = given; axis < 3; axis++)
        axes[axis] = axes[given - 1];
    if (mapping->kind == MAP_BOX && (given == 2 || min64(axes[0], min64(axes[1], axes[2])) < 3))
        return fail(error, EXIT_USAGE, "--size of a box is one number or three, each 3 or more, not '%s'",
                    text);
    Shape size =
        mapping->kind == MAP_BOX ? shape_of(axes[0], axes[1], axes[2]) : shape_of(axes[1], axes[0], 1);
    mapping->size = size;
    mapping->depth = axes[2];
    return (double)size.x * (double)size.y * (double)size.z <= (double)MOST_TASKS ||
           fail(error, EXIT_USAGE, "--size %s is too large: 2^50 tasks at most", text);
}

static bool read_size(const Arguments *arguments, Mapping *mapping, Error *error) {
    const char *option = mapping->kind == MAP_STRIDE ? "tasks" : "size";
    const char *text = option_value(arguments, option);
    if (!text)
        return fail(error, EXIT_USAGE, "map %s needs --%s", arguments->operands[0], option);
    if (mapping_covers(mapping))
        return read_axes(text, mapping, error);
    mapping->size = shape_of(1, 1, 1);
    mapping->depth = 1;
    return option_whole(arguments, option, 1, MOST_TASKS, &mapping->size.x, error) &&
           option_whole(arguments, "pattern-length", 1, MOST_TASKS, &mapping->depth, error);
}

static bool read_shapes(const Arguments *arguments, Mapping *mapping, Error *error) {
    static const Shape blocks[] = {{32, 1, 1}, {16, 16, 1}, {8, 4, 2}, {32, 1, 1}};
    const char *block = option_value(arguments, "block"), *grid = option_value(arguments, "grid");
    mapping->block = blocks[mapping->kind];
    if (block && !parse_shape("--block", block, &mapping->block, error))
        return false;
    mapping->grid =
        mapping_covers(mapping) ? covering_grid(mapping_extent(mapping), mapping->block) : shape_of(1, 1, 1);
    if (grid && !parse_shape("--grid", grid, &mapping->grid, error))
        return false;
    return (double)volume(mapping->grid) * (double)volume(mapping->block) <= 0x1p60 ||
           fail(error, EXIT_USAGE, "--grid and --block make too many threads: 2^60 at most");
}

static bool can_print(const Mapping *mapping, bool trace, bool json, Error *error) {
    int64_t listed = mapping->kind == MAP_CHUNK ? 0 : volume(mapping_extent(mapping));
    if (trace && ((double)listed * (double)mapping->depth > MOST_TRACE_TERMS ||
                  mapping_threads(mapping) > MOST_JSON_ITEMS))
        return fail(error, EXIT_USAGE,
                    "--trace is for small products: M x N x K of %d, on %d threads, at most",
                    MOST_TRACE_TERMS, MOST_JSON_ITEMS);
    return !json || max64(listed, mapping_threads(mapping)) <= MOST_JSON_ITEMS ||
           fail(error, EXIT_USAGE, "--json lists %d threads and tasks at most; leave it out for a summary",
                MOST_JSON_ITEMS);
}

static void map_main(const Arguments *arguments, Error *error) {
    Mapping mapping = {0};
    DeviceChoice choice;
    bool trace = option_value(arguments, "trace"), json = option_value(arguments, "json");
    if (!read_kind(arguments, &mapping, error) || !read_size(arguments, &mapping, error) ||
        !read_shapes(arguments, &mapping, error) || !can_print(&mapping, trace, json, error) ||
        !request_device(arguments, &choice, error))
        return;
    int *units = NULL;
    if (choice.backend == BACKEND_CUDA || choice.index != DEVICE_ANY) {
        Device device;
        if (!device_open(&device, choice, error))
            return;
        units = mapping_probe(&mapping, &device, error);
    }
    if (!failed(error))
        (json ? mapping_print_json : mapping_print)(&mapping, units, trace);
    free(units);
}

const Command map_command = {
    .name = "map",
    .operands = "stride|tile|box|chunk",
    .summary = "Show which thread gets which task.",
    .example = "map stride --tasks 23 --grid 2 --block 5",
    .options = {map_options},
    .main = map_main,
};
