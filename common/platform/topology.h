/* Cores, caches and pinning, through hwloc. Everything stays inside the set that the process was given. */
#pragma once

#include "platform/device.h"

enum { MAX_THREADS = 4096 };

typedef struct {
    char cpu[256];
    char given[256]; /* the logical processors that the process may use, as "0-3,8" */
    int packages, numa_nodes, cores, processors;
    int given_cores, given_processors;
    int64_t cache_bytes[3]; /* of one L1 data, L2 and L3 cache; 0 where unknown */
    int cache_count[3];
} Topology;

/* Collective the first time: ranks that were given the same cores divide them. NULL after an error. */
const Topology *topology_get(Error *error);

/* The calls below need a successful topology_get(). */

/* The processors and memory of a NUMA node. */
int64_t topology_numa_node(int node, char *processors, size_t size);

/* The given processors that are nearest a PCI device, or all of them if none is. */
void topology_near(const char *bus_id, char *processors, size_t size);

/* Whether some given processor is local to a PCI device. */
bool topology_is_near(const char *bus_id);

/* Sizes OpenMP's team and pins it: a thread a core, or, with a GPU's bus id, anywhere near that GPU.
 * 0 threads means OMP_NUM_THREADS or else one a core. Under OMP_PROC_BIND or OMP_PLACES, OpenMP places
 * the threads. Returns the size of the team. */
int topology_bind(int threads, const char *bus_id);

/* Where the first `threads` of the team really are, as the system reports it: "0 2 4 6". */
void topology_binding(int threads, char *text, size_t size);

/* Lets the calling thread, and so the threads and processes that it starts, use every given core; and
 * puts it back. These two may be called at any time. */
void topology_unpin(void);
void topology_repin(void);
