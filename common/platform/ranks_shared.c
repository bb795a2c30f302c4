#include "platform/ranks_shared.h"

#if HAVE_MPI

#include <mpi.h>
#include <sys/statvfs.h>

#include "platform/allowance.h"
#include "platform/control.h"
#include "platform/ranks.h"

enum { ALIGNMENT = 256 };

static MPI_Win window;
static char *memory;
static int64_t capacity;

/* MPI libraries keep a shared window in /dev/shm, which a container may hold to a few megabytes. */
static int64_t room_for_windows(void) {
    struct statvfs folder;
    return statvfs("/dev/shm", &folder) == 0 ? (int64_t)(folder.f_bavail * folder.f_frsize) : 0;
}

bool ranks_can_share(int64_t bytes, int64_t own_bytes) {
    int ranks = ranks_count();
    if (ranks == 1 || ranks_on_node("").count < ranks)
        return false;
    int64_t room = min64(room_for_windows(), allowance_memory() - own_bytes * ranks);
    uint64_t objections = bytes > capacity && bytes + bytes / 8 > room;
    ranks_sum_counts(&objections, 1);
    return objections == 0;
}

void *ranks_shared_memory(int64_t bytes) {
    if (bytes <= capacity)
        return memory;
    if (memory) {
        MPI_Win_unlock_all(window);
        MPI_Win_free(&window);
    }
    MPI_Aint size = ranks_index() == 0 ? bytes + ALIGNMENT : 0;
    int unit;
    MPI_Win_allocate_shared(size, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
    MPI_Win_shared_query(window, 0, &size, &unit, &memory);
    MPI_Win_lock_all(MPI_MODE_NOCHECK, window);
    memory += -(uintptr_t)memory % ALIGNMENT;
    capacity = bytes;
    return memory;
}

void ranks_meet(void) {
    if (ranks_count() == 1)
        return;
    MPI_Win_sync(window);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_sync(window);
}

#else

bool ranks_can_share(int64_t bytes, int64_t own_bytes) {
    (void)bytes, (void)own_bytes;
    return false;
}

void *ranks_shared_memory(int64_t bytes) {
    (void)bytes;
    return NULL;
}

void ranks_meet(void) {}

#endif
