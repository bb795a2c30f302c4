/* The calls behind ranks.h that need MPI. */
#pragma once

#include "platform/ranks.h"

typedef enum { SUM_COUNTS, SUM_REALS, MAX_REALS } Reduction;

void mpi_start(int *index, int *count);
bool mpi_started(void);
ExitCode mpi_finish(const Error *error);
void mpi_reduce(void *values, int64_t count, Reduction reduction);
Peers mpi_on_node(const char *key);
char *mpi_gather_text(const char *text);

/* Leaves out the messages that a rank sends to itself. */
void mpi_exchange(const Device *device, const Message *sends, int send_count, const Message *receives,
                  int receive_count, Error *error);
