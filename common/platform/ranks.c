/* Ranks over MPI. Until ranks_start() has joined others, and in a build without MPI, there is one. */
#include "platform/ranks.h"

#include <stdlib.h>
#include <string.h>

#include "platform/ranks_mpi.h"

static int world_count = 1, world_index;
static bool is_alone;

int ranks_count(void) {
    return is_alone ? 1 : world_count;
}

int ranks_index(void) {
    return is_alone ? 0 : world_index;
}

/* A constant false without MPI, so the calls that it guards are not compiled in. */
#define TOGETHER (HAVE_MPI && ranks_count() > 1)

void ranks_go_alone(bool alone) {
    is_alone = alone;
}

/* How many processes the launcher says that it started, or 0 if there is no sign of a launcher. */
static long launched(void) {
    static const char *const counts[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE",
                                         "PALS_LOCAL_SIZE", "SLURM_STEP_NUM_TASKS"};
    for (int i = 0; i < COUNT_OF(counts); i++) {
        const char *count = getenv(counts[i]);
        if (count)
            return strtol(count, NULL, 10);
    }
    return 0;
}

bool ranks_is_sign_of_launcher(const char *variable) {
    static const char *const prefixes[] = {"OMPI_", "PMI_", "PMIX_", "MV2_", "PALS_", "SLURM_STEP_"};
    for (int i = 0; i < COUNT_OF(prefixes); i++)
        if (strncmp(variable, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

bool ranks_start(Error *error) {
    long processes = launched();
    if (HAVE_MPI && (processes > 1 || getenv("PMIX_RANK") || getenv("PALS_RANKID")))
        mpi_start(&world_index, &world_count);
    else if (processes > 1)
        return fail(error, EXIT_CANNOT_RUN,
                    "this is one of %ld ranks, but the build has no MPI; rebuild with make MPI=1", processes);
    return true;
}

ExitCode ranks_finish(const Error *error) {
    if (HAVE_MPI && mpi_started())
        return mpi_finish(error);
    if (*error->text)
        notice("%s", error->text);
    return error->code;
}

void ranks_sum_counts(uint64_t *values, int64_t count) {
    if (TOGETHER)
        mpi_reduce(values, count, SUM_COUNTS);
}

void ranks_sum_reals(double *values, int64_t count) {
    if (TOGETHER)
        mpi_reduce(values, count, SUM_REALS);
}

void ranks_max_reals(double *values, int64_t count) {
    if (TOGETHER)
        mpi_reduce(values, count, MAX_REALS);
}

Peers ranks_on_node(const char *key) {
    return TOGETHER ? mpi_on_node(key) : (Peers){0, 1};
}

char *ranks_gather_text(const char *text) {
    return TOGETHER ? mpi_gather_text(text) : strdup(text);
}

void ranks_exchange(const Device *device, const Message *sends, int send_count, const Message *receives,
                    int receive_count, Error *error) {
    for (int send = 0, receive = 0; send < send_count; send++) {
        if (sends[send].rank != ranks_index())
            continue;
        while (receive < receive_count && receives[receive].rank != ranks_index())
            receive++;
        if (receive < receive_count)
            device_copy(device, receives[receive++].memory, sends[send].memory, sends[send].bytes, error);
    }
    if (TOGETHER)
        mpi_exchange(device, sends, send_count, receives, receive_count, error);
}
