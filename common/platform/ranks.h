/* The processes that share one job. Without MPI there is one, and these calls cost nothing.
 * Every rank makes the same collective calls in the same order. */
#pragma once

#include "platform/device.h"

BEGIN_C

int ranks_count(void);
int ranks_index(void);

/* Collective, on host memory: each rank ends with the element-wise sum or maximum. Counts wrap at 2^64. */
void ranks_sum_counts(uint64_t *values, int64_t count);
void ranks_sum_reals(double *values, int64_t count);
void ranks_max_reals(double *values, int64_t count);

/* One side of a transfer, in the device's memory. */
typedef struct {
    int rank;
    void *memory;
    int64_t bytes;
} Message;

/* Waits for the device's queue, then makes all the transfers at once. Messages between two ranks pair up
 * in the order listed; a rank may send to itself. */
void ranks_exchange(const Device *device, const Message *sends, int send_count, const Message *receives,
                    int receive_count, Error *error);

END_C
