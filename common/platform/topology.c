#include "platform/topology.h"

#include <hwloc.h>
#include <hwloc/linux.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "platform/allowance.h"
#include "platform/ranks.h"

static hwloc_topology_t machine;
static hwloc_bitmap_t given, pinned;
static Topology facts;
static int default_threads;

static bool openmp_binds(void) {
    return omp_get_proc_bind() != omp_proc_bind_false;
}

/* A binding OpenMP runtime has already narrowed the first thread to one place, but its places together
 * are still what the process was given. */
static void find_given(void) {
    given = hwloc_bitmap_alloc();
    for (int place = 0; openmp_binds() && place < omp_get_num_places(); place++) {
        int processors[MAX_THREADS];
        omp_get_place_proc_ids(place, processors);
        for (int i = 0; i < omp_get_place_num_procs(place); i++)
            hwloc_bitmap_set(given, (unsigned)processors[i]);
    }
    if (hwloc_bitmap_iszero(given) && hwloc_get_cpubind(machine, given, HWLOC_CPUBIND_THREAD) != 0)
        hwloc_bitmap_fill(given);
    hwloc_bitmap_and(given, given, hwloc_topology_get_allowed_cpuset(machine));
}

/* The cores that `set` touches, in order; returns how many. */
static int cores_in(hwloc_const_bitmap_t set, hwloc_obj_t cores[MAX_THREADS]) {
    int depth = hwloc_get_type_or_below_depth(machine, HWLOC_OBJ_CORE), count = 0;
    hwloc_obj_t core = NULL;
    while (count < MAX_THREADS &&
           (core = hwloc_get_next_obj_covering_cpuset_by_depth(machine, set, depth, core)))
        cores[count++] = core;
    return count;
}

static void divide_among_ranks(void) {
    hwloc_bitmap_list_snprintf(facts.given, sizeof facts.given, given);
    Peers peers = ranks_on_node(facts.given);
    if (peers.count == 1)
        return;
    hwloc_obj_t cores[MAX_THREADS];
    int count = cores_in(given, cores);
    Part mine =
        count >= peers.count ? part_of(count, peers.count, peers.index) : (Part){peers.index % count, 1};
    for (int i = 0; i < count; i++)
        if (i < mine.offset || i >= mine.offset + mine.extent)
            hwloc_bitmap_andnot(given, given, cores[i]->cpuset);
    hwloc_bitmap_list_snprintf(facts.given, sizeof facts.given, given);
}

static void gather_facts(void) {
    hwloc_obj_t package = hwloc_get_obj_by_type(machine, HWLOC_OBJ_PACKAGE, 0), cores[MAX_THREADS];
    const char *model = package ? hwloc_obj_get_info_by_name(package, "CPUModel") : NULL;
    if (!model)
        model = hwloc_obj_get_info_by_name(hwloc_get_root_obj(machine), "Architecture");
    snprintf(facts.cpu, sizeof facts.cpu, "%s", model ? model : "CPU");
    for (size_t end = strlen(facts.cpu); end > 0 && facts.cpu[end - 1] == ' '; end--)
        facts.cpu[end - 1] = '\0';
    facts.packages = hwloc_get_nbobjs_by_type(machine, HWLOC_OBJ_PACKAGE);
    facts.numa_nodes = hwloc_get_nbobjs_by_type(machine, HWLOC_OBJ_NUMANODE);
    facts.processors = hwloc_get_nbobjs_by_type(machine, HWLOC_OBJ_PU);
    facts.cores = cores_in(hwloc_topology_get_topology_cpuset(machine), cores);
    facts.given_cores = cores_in(given, cores);
    facts.given_processors = hwloc_bitmap_weight(given);
    const hwloc_obj_type_t levels[] = {HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L3CACHE};
    for (int level = 0; level < 3; level++) {
        hwloc_obj_t cache = hwloc_get_obj_by_type(machine, levels[level], 0);
        facts.cache_bytes[level] = cache ? (int64_t)cache->attr->cache.size : 0;
        facts.cache_count[level] = cache ? hwloc_get_nbobjs_by_type(machine, levels[level]) : 0;
    }
}

const Topology *topology_get(Error *error) {
    if (given)
        return &facts;
    /* hwloc's plug-ins only find devices, and loading them takes longer than class S does. */
    setenv("HWLOC_PLUGINS_PATH", "", 0);
    if (hwloc_topology_init(&machine) != 0 ||
        hwloc_topology_set_flags(machine, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING) != 0 ||
        hwloc_topology_load(machine) != 0) {
        error_set(error, EXIT_CANNOT_RUN, "hwloc cannot read this machine's topology");
        return NULL;
    }
    find_given();
    divide_among_ranks();
    gather_facts();
    const char *asked = getenv("OMP_NUM_THREADS");
    default_threads = asked && *asked ? (int)min64(omp_get_max_threads(), MAX_THREADS) : 0;
    return &facts;
}

int64_t topology_numa_node(int node, char *processors, size_t size) {
    hwloc_obj_t object = hwloc_get_obj_by_type(machine, HWLOC_OBJ_NUMANODE, (unsigned)node);
    hwloc_bitmap_list_snprintf(processors, size, object->cpuset);
    return (int64_t)object->attr->numanode.local_memory;
}

/* A new set: the given processors that are local to a PCI device, which may be none. */
static hwloc_bitmap_t local_to(const char *bus_id) {
    char path[96];
    snprintf(path, sizeof path, "/sys/bus/pci/devices/%s/local_cpus", bus_id);
    hwloc_bitmap_t set = hwloc_bitmap_alloc();
    hwloc_linux_read_path_as_cpumask(path, set);
    hwloc_bitmap_and(set, set, given);
    return set;
}

static hwloc_bitmap_t nearest_to(const char *bus_id) {
    hwloc_bitmap_t set = local_to(bus_id);
    if (hwloc_bitmap_iszero(set))
        hwloc_bitmap_copy(set, given);
    return set;
}

void topology_near(const char *bus_id, char *processors, size_t size) {
    hwloc_bitmap_t set = nearest_to(bus_id);
    hwloc_bitmap_list_snprintf(processors, size, set);
    hwloc_bitmap_free(set);
}

bool topology_is_near(const char *bus_id) {
    hwloc_bitmap_t set = local_to(bus_id);
    bool near = !hwloc_bitmap_iszero(set);
    hwloc_bitmap_free(set);
    return near;
}

/* Threads spread evenly over the cores; those that must share a core take its processors in turn. */
static void choose_processor(hwloc_bitmap_t set, hwloc_obj_t *cores, int core_count, int thread,
                             int threads) {
    int core = thread * core_count / threads;
    int first_on_core = (int)divide_up((int64_t)core * threads, core_count);
    hwloc_bitmap_and(set, cores[core]->cpuset, given);
    int processor = hwloc_bitmap_first(set);
    for (int turn = (thread - first_on_core) % hwloc_bitmap_weight(set); turn > 0; turn--)
        processor = hwloc_bitmap_next(set, processor);
    hwloc_bitmap_only(set, (unsigned)processor);
}

int topology_bind(int threads, const char *bus_id) {
    hwloc_bitmap_t room = bus_id ? nearest_to(bus_id) : hwloc_bitmap_dup(given);
    hwloc_obj_t cores[MAX_THREADS];
    int core_count = cores_in(room, cores), team = 1;
    if (!threads)
        threads = default_threads ? default_threads : (int)min64(core_count, allowance_processors());
    const char *asked = getenv("OMP_PROC_BIND");
    bool pin = !openmp_binds() && !(asked && *asked);
    omp_set_dynamic(0);
    omp_set_num_threads(threads);
    topology_unpin();
#pragma omp parallel
    {
        hwloc_bitmap_t set = hwloc_bitmap_dup(room);
        if (!bus_id && core_count > 0)
            choose_processor(set, cores, core_count, omp_get_thread_num(), omp_get_num_threads());
        if (pin)
            hwloc_set_cpubind(machine, set, HWLOC_CPUBIND_THREAD);
        hwloc_bitmap_free(set);
        if (omp_get_thread_num() == 0)
            team = omp_get_num_threads();
    }
    if (!pin)
        topology_repin();
    hwloc_bitmap_free(room);
    return team;
}

void topology_binding(int threads, char *text, size_t size) {
    *text = '\0';
#pragma omp parallel for ordered schedule(static, 1)
    for (int thread = 0; thread < threads; thread++) {
        hwloc_bitmap_t set = hwloc_bitmap_alloc();
        hwloc_get_cpubind(machine, set, HWLOC_CPUBIND_THREAD);
#pragma omp ordered
        {
            size_t used = strlen(text);
            if (used > 0 && used + 1 < size)
                text[used++] = ' ';
            hwloc_bitmap_list_snprintf(text + used, size - used, set);
        }
        hwloc_bitmap_free(set);
    }
}

void topology_unpin(void) {
    if (!given)
        return;
    if (!pinned)
        pinned = hwloc_bitmap_alloc();
    hwloc_get_cpubind(machine, pinned, HWLOC_CPUBIND_THREAD);
    hwloc_set_cpubind(machine, given, HWLOC_CPUBIND_THREAD);
}

void topology_repin(void) {
    if (pinned)
        hwloc_set_cpubind(machine, pinned, HWLOC_CPUBIND_THREAD);
}
