/* Which thread gets which task. The baselines, `gridmark map` and the tests share these definitions. */
#pragma once

#include "platform/kernel.h"

/* Blocks and threads are numbered with x fastest, then y, then z. */
PORTABLE int64_t number_in(Shape position, Shape size) {
    return position.x + size.x * (position.y + size.y * position.z);
}

PORTABLE Shape position_in(int64_t number, Shape size) {
    return shape_of(number % size.x, number / size.x % size.y, number / size.x / size.y);
}

PORTABLE int64_t thread_number(Place place) {
    return number_in(place.block, place.grid_size) * volume(place.block_size) +
           number_in(place.thread, place.block_size);
}

/* stride: with T threads in all, task t goes to thread t mod T. */
PORTABLE Span map_stride(Place place, int64_t tasks) {
    Span span = {thread_number(place), tasks, volume(place.grid_size) * volume(place.block_size),
                 thread_number(place)};
    return span;
}

PORTABLE Shape point_of(Place place) {
    return shape_of(place.block.x * place.block_size.x + place.thread.x + place.offset.x,
                    place.block.y * place.block_size.y + place.thread.y + place.offset.y,
                    place.block.z * place.block_size.z + place.thread.z + place.offset.z);
}

/* tile: a thread an entry; x is the column and y the row. False for an idle thread. */
PORTABLE bool map_tile(Place place, int64_t rows, int64_t columns, Shape *entry) {
    *entry = point_of(place);
    return entry->x < columns && entry->y < rows && entry->z == 0;
}

/* box: a thread an interior point of a grid of `size` points. False for an idle thread. */
PORTABLE bool map_box(Place place, Shape size, Shape *point) {
    *point = point_of(place);
    return point->x > 0 && point->x < size.x - 1 && point->y > 0 && point->y < size.y - 1 && point->z > 0 &&
           point->z < size.z - 1;
}

/* The grid that covers `extent` in one launch, or as much of it as CUDA's limit on y and z allows. */
PORTABLE Shape covering_grid(Shape extent, Shape block) {
    return shape_of(divide_up(extent.x, block.x), min64(divide_up(extent.y, block.y), 65535),
                    min64(divide_up(extent.z, block.z), 65535));
}

typedef struct {
    int64_t start; /* the first start position owned */
    int64_t owned; /* how many; 0 for an idle thread */
    int64_t end;   /* one past the last byte read */
} Chunk;

/* chunk: a run of start positions a thread. A block's last thread takes the block's remainder, and the
 * very last thread the text's. */
PORTABLE Chunk map_chunk(Place place, int64_t text_length, int64_t pattern_length) {
    int64_t blocks = volume(place.grid_size), threads = volume(place.block_size);
    int64_t block = number_in(place.block, place.grid_size),
            thread = number_in(place.thread, place.block_size);
    int64_t major = text_length / blocks, minor = major / threads;
    Chunk chunk = {block * major + thread * minor, minor, 0};
    if (thread == threads - 1)
        chunk.owned += major % threads + (block == blocks - 1 ? text_length % blocks : 0);
    chunk.end =
        chunk.owned ? min64(chunk.start + chunk.owned + pattern_length - 1, text_length) : chunk.start;
    return chunk;
}
