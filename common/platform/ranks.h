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

/* ---- For commands ---- */

/* Joins the other ranks, if a launcher started several. A build without MPI refuses to be one of several. */
bool ranks_start(Error *error);

/* Whether an entry of the environment is one by which ranks_start(), or MPI, knows a launcher. */
bool ranks_is_sign_of_launcher(const char *variable);

/* Prints the error, once for all ranks, and returns the exit code. Ends the whole job if others go on. */
ExitCode ranks_finish(const Error *error);

/* While `alone`, every call here acts as if this rank were the only one. */
void ranks_go_alone(bool alone);

typedef struct {
    int index, count;
} Peers;

/* Collective: this rank's place among those on its node that give the same key. */
Peers ranks_on_node(const char *key);

/* Collective: on rank 0, everyone's text joined in rank order, for free(); NULL on the others. */
char *ranks_gather_text(const char *text);

END_C
