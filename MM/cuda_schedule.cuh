/* The order in which blocks take tiles of C. */
#pragma once

#include "platform/cuda_device.cuh"

struct TilePlace {
    int row, column;
};

/* Down the columns of a band `band` tiles high, and back along the next band, so that the tiles in flight
 * share their rows of A and columns of B in L2. */
DEVICE TilePlace tile_at(int index, int down, int across, int band) {
    band = min(band, down);
    int number = index / (band * across), rest = index % (band * across);
    int height = min(band, down - number * band), column = rest / height;
    return {number * band + rest % height, number % 2 ? across - 1 - column : column};
}
