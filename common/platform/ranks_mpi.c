#include "platform/ranks_mpi.h"

#if HAVE_MPI

#include <limits.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

enum { PIECE = 1 << 30 }; /* MPI counts in ints */
static const double PATIENCE_SECONDS = 2;

static MPI_Comm ending, node;
static int me, everyone;

void mpi_start(int *index, int *count) {
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Comm_size(MPI_COMM_WORLD, &everyone);
    MPI_Comm_dup(MPI_COMM_WORLD, &ending);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, me, MPI_INFO_NULL, &node);
    *index = me;
    *count = everyone;
}

bool mpi_started(void) {
    return everyone > 0;
}

static void abort_job(const Error *error) {
    notice("rank %d: %s", me, error->text);
    MPI_Abort(MPI_COMM_WORLD, (int)error->code);
}

/* If every rank comes to the end, the first that failed speaks for all. A rank that failed alone would
 * leave the others waiting for it, so after a while it ends the job. Verdicts are reached together. */
ExitCode mpi_finish(const Error *error) {
    int first[2] = {failed(error) ? me : INT_MAX, (int)error->code}, done = 0;
    bool alone = error->code == EXIT_USAGE || error->code == EXIT_CANNOT_RUN;
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, first, 1, MPI_2INT, MPI_MINLOC, ending, &request);
    for (double start = wall_seconds(); MPI_Test(&request, &done, MPI_STATUS_IGNORE), !done; usleep(200))
        if (alone && wall_seconds() - start > PATIENCE_SECONDS * (1 + (double)me / everyone))
            abort_job(error);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (first[0] == me)
        notice("%s", error->text);
    MPI_Finalize();
    return (ExitCode)first[1];
}

void mpi_reduce(void *values, int64_t count, Reduction reduction) {
    for (int64_t done = 0; done < count; done += PIECE)
        MPI_Allreduce(MPI_IN_PLACE, (uint64_t *)values + done, (int)min64(count - done, PIECE),
                      reduction == SUM_COUNTS ? MPI_UINT64_T : MPI_DOUBLE,
                      reduction == MAX_REALS ? MPI_MAX : MPI_SUM, MPI_COMM_WORLD);
}

Peers mpi_on_node(const char *key) {
    uint32_t hash = 0;
    for (; *key; key++)
        hash = hash * 16777619U ^ (unsigned char)*key;
    MPI_Comm alike;
    Peers peers;
    MPI_Comm_split(node, (int)(hash & INT_MAX), me, &alike);
    MPI_Comm_rank(alike, &peers.index);
    MPI_Comm_size(alike, &peers.count);
    MPI_Comm_free(&alike);
    return peers;
}

static void *allocate_or_abort(int64_t bytes) {
    Error error = {0};
    void *memory = host_allocate(bytes, "communication", &error);
    if (!memory)
        abort_job(&error);
    return memory;
}

char *mpi_gather_text(const char *text) {
    int length = (int)strlen(text), total = 0;
    int *lengths = allocate_or_abort(2 * (int64_t)sizeof(int) * everyone), *starts = lengths + everyone;
    MPI_Gather(&length, 1, MPI_INT, lengths, 1, MPI_INT, 0, MPI_COMM_WORLD);
    for (int rank = 0; rank < everyone; total += lengths[rank++])
        starts[rank] = total;
    char *joined = me == 0 ? allocate_or_abort(total + 1) : NULL;
    MPI_Gatherv(text, length, MPI_CHAR, joined, lengths, starts, MPI_CHAR, 0, MPI_COMM_WORLD);
    free(lengths);
    return joined;
}

static bool takes_gpu_memory(void) {
#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
    return MPIX_Query_cuda_support() == 1;
#else
    const char *cray = getenv("MPICH_GPU_SUPPORT_ENABLED");
    return cray && strcmp(cray, "1") == 0;
#endif
}

static int64_t bytes_in(const Message *messages, int count) {
    int64_t bytes = 0;
    for (int i = 0; i < count; i++)
        bytes += messages[i].rank == me ? 0 : messages[i].bytes;
    return bytes;
}

/* Host memory for a GPU's messages, kept from one exchange to the next. */
static char *staging_area(int64_t bytes) {
    static char *area;
    static int64_t capacity = -1;
    if (bytes > capacity) {
        free(area);
        area = allocate_or_abort(capacity = bytes);
    }
    return area;
}

/* Starts the transfers, through `staged` if it is not NULL, and returns the next free request. */
static MPI_Request *post(const Message *messages, int count, bool sending, char *staged,
                         MPI_Request *request) {
    for (const Message *message = messages; message < messages + count; message++) {
        if (message->rank == me)
            continue;
        char *memory = staged ? staged : message->memory;
        for (int64_t done = 0; done < message->bytes; done += PIECE) {
            int bytes = (int)min64(message->bytes - done, PIECE);
            if (sending)
                MPI_Isend(memory + done, bytes, MPI_BYTE, message->rank, 0, MPI_COMM_WORLD, request++);
            else
                MPI_Irecv(memory + done, bytes, MPI_BYTE, message->rank, 0, MPI_COMM_WORLD, request++);
        }
        if (staged)
            staged += message->bytes;
    }
    return request;
}

static void stage(const Device *device, const Message *messages, int count, bool sending, char *staged,
                  Error *error) {
    for (const Message *message = messages; staged && message < messages + count; message++) {
        if (message->rank == me)
            continue;
        device_copy(device, sending ? staged : message->memory, sending ? message->memory : staged,
                    message->bytes, error);
        staged += message->bytes;
    }
    if (!device_wait(device, error))
        abort_job(error);
}

void mpi_exchange(const Device *device, const Message *sends, int send_count, const Message *receives,
                  int receive_count, Error *error) {
    int64_t out = bytes_in(sends, send_count), in = bytes_in(receives, receive_count);
    char *outbox = device->backend == BACKEND_CUDA && !takes_gpu_memory() ? staging_area(out + in) : NULL;
    char *inbox = outbox ? outbox + out : NULL;
    int64_t most = send_count + receive_count + (out + in) / PIECE;
    MPI_Request *requests = allocate_or_abort(most * (int64_t)sizeof(MPI_Request));
    stage(device, sends, send_count, true, outbox, error);
    MPI_Request *end = post(receives, receive_count, false, inbox, requests);
    end = post(sends, send_count, true, outbox, end);
    MPI_Waitall((int)(end - requests), requests, MPI_STATUSES_IGNORE);
    stage(device, receives, receive_count, false, inbox, error);
    free(requests);
}

#endif
