/* The CPU's ceilings, on all its threads. */
#include <math.h>
#include <omp.h>

#include "harness/limits_kernels.h"
#include "platform/topology.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

/* Each thread reads the part that it wrote, which lies on its own NUMA node. */
static void cpu_read(const Device *device, ReadArgs args, Error *error) {
    (void)device, (void)error;
#pragma omp parallel
    {
        Part part = part_of(args.count / READ_GRAIN, omp_get_num_threads(), omp_get_thread_num());
        merge_count(args.total, ISA_PICK(limit_read, isa_best())(args.words + part.offset * READ_GRAIN,
                                                                 part.extent * READ_GRAIN));
    }
}

static int64_t vector_lanes(LimitKind kind) {
    return isa_vector_bytes(isa_best()) / (kind == LIMIT_FP64 ? 8 : 4);
}

/* The calls are handed out one by one, so that slow cores do not hold up fast ones. */
static int64_t cpu_chains(const Device *device, LimitKind kind, ChainArgs args, Error *error) {
    (void)error;
    int calls = 64 * device->threads;
    uint64_t total = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : total)
    for (int call = 0; call < calls; call++)
        total += ISA_PICK(limit_chains, isa_best())(kind, args.one);
    *args.total += total;
    return calls * vector_lanes(kind);
}

#ifdef __x86_64__

/* The system's figure is often nominal, so time a chain of multiplications, of three clocks each. */
static double core_hertz(void) {
    enum { MULTIPLICATIONS = 100000, TRIES = 20 };
    double least = INFINITY;
    for (int attempt = 0; attempt < TRIES; attempt++) {
        double start = wall_seconds();
        uint64_t x = 3;
        for (int i = 0; i < MULTIPLICATIONS; i++)
            __asm__ volatile("imul %0, %0" : "+r"(x));
        least = fmin(least, wall_seconds() - start);
    }
    return 3.0 * MULTIPLICATIONS / least;
}

/* The bytes of results that one core's vector pipes give in a clock; 0 for an unknown core. */
static int pipe_bytes(bool logic) {
    enum { ZEN_3_AND_4 = 0x19, ZEN_5 = 0x1a };
    unsigned signature = 0, unused = 0;
    __get_cpuid(1, &signature, &unused, &unused, &unused);
    unsigned family = (signature >> 8 & 0xf) + (signature >> 20 & 0xff);
    int vector = isa_vector_bytes(isa_best());
    if (isa_best() == ISA_GENERIC)
        return 0;
    if (__builtin_cpu_is("intel"))
        return (logic && vector == 32 ? 3 : 2) * vector;
    if (!__builtin_cpu_is("amd") || (family != ZEN_3_AND_4 && family != ZEN_5))
        return 0;
    return (logic ? 4 : 2) * (family == ZEN_5 ? vector : 32);
}

/* Only root can learn the memory's channels and speed, so the bandwidths have no peak. */
static double cpu_peak(const Device *device, LimitKind kind) {
    const Topology *topology = topology_get(&(Error){0});
    double per_byte = kind == LIMIT_FP32 ? 0.5 : kind == LIMIT_FP64 || kind == LIMIT_LOGIC ? 0.25 : 0;
    if (!topology || per_byte == 0)
        return 0;
    return (double)min64(device->threads, topology->given_cores) * core_hertz() * per_byte *
           pipe_bytes(kind == LIMIT_LOGIC);
}

#else

static double cpu_peak(const Device *device, LimitKind kind) {
    (void)device, (void)kind;
    return 0;
}

#endif

const LimitKernels cpu_limit_kernels = {cpu_read, cpu_chains, cpu_peak};
