/* gridmark topo */
#include <stdio.h>

#include "commands/command.h"
#include "platform/allowance.h"
#include "platform/control.h"
#include "platform/isa.h"
#include "platform/topology.h"

static void print_host(const Topology *topology) {
    char processors[256];
    printf("CPU           %s (%s)\n", topology->cpu, isa_name(isa_best()));
    printf("Machine       packages %d, cores %d, logical processors %d\n", topology->packages,
           topology->cores, topology->processors);
    printf("This process  cores %d, on processors %s; %s of memory free\n", topology->given_cores,
           topology->given, bytes_text(allowance_memory()).text);
    for (int level = 0; level < 3; level++)
        if (topology->cache_count[level])
            printf("L%d cache      %d x %ld KiB\n", level + 1, topology->cache_count[level],
                   topology->cache_bytes[level] >> 10);
    for (int node = 0; node < topology->numa_nodes; node++) {
        int64_t bytes = topology_numa_node(node, processors, sizeof processors);
        printf("NUMA node %-3d processors %s, %s\n", node, processors, bytes_text(bytes).text);
    }
}

static void print_gpus(Error *error) {
    Short why;
    Device gpu;
    int count = gpu_count(&why, error);
    if (count == 0 && !failed(error))
        printf("GPU           none: %s\n", why.text);
    for (int index = 0; index < count && gpu_describe(&gpu, index, error); index++) {
        char near[256];
        topology_near(gpu.bus_id, near, sizeof near);
        printf("GPU %-9d %s, sm_%d, %d multiprocessors, %s, L2 %ld MiB\n", index, gpu.name, gpu.capability,
               gpu.units, bytes_text(gpu.memory_bytes).text, gpu.cache_bytes >> 20);
        printf("%14s%s at %s, driver %s\n%14snearest processors %s\n", "", gpu.uuid, gpu.bus_id, gpu.driver,
               "", near);
    }
}

static void topo_main(const Arguments *arguments, Error *error) {
    (void)arguments;
    const Topology *topology = topology_get(error);
    if (!topology)
        return;
    print_host(topology);
    print_gpus(error);
}

const Command topo_command = {
    .name = "topo",
    .summary = "Show the cores, caches, NUMA nodes and GPUs, and the cores nearest each GPU.",
    .example = "topo",
    .main = topo_main,
};
