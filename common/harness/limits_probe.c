/* The probes of memory and of the arithmetic pipes. */
#include "harness/limits_probe.h"

/* Word i is i times this, so the bits look random and their sum is known. */
#define WORD_FACTOR UINT64_C(0x9E3779B97F4A7C15)

typedef struct {
    uint64_t *words;
} FillArgs;

SPAN_KERNEL(limit_fill, FillArgs) {
    FOR_SPAN(i, span) {
        args->words[i] = (uint64_t)i * WORD_FACTOR;
    }
}

#if HOST_PASS

#include "harness/text.h"
#include "platform/control.h"

enum { TOTAL, SOURCE, TARGET };

static void prepare_total(Probe *probe) {
    Error *error = &probe->limit->error;
    probe->buffers[TOTAL] = device_allocate(probe->device, sizeof(uint64_t), error);
    device_fill(probe->device, probe->buffers[TOTAL], 0, sizeof(uint64_t), error);
}

static uint64_t read_total(Probe *probe) {
    uint64_t total = 0;
    device_read(probe->device, &total, probe->buffers[TOTAL], sizeof total, &probe->limit->error);
    return total;
}

/* A pass must far outgrow the cache and, on a GPU, outlast the start and end of a kernel. */
static void prepare_memory(Probe *probe) {
    const Device *device = probe->device;
    Limit *limit = probe->limit;
    int64_t least = max64(4 * device->cache_bytes, 128 << 20), room = device_free_bytes(device) / 2;
    int64_t bytes = device->backend == BACKEND_CUDA ? min64(12 * least, room) : least;
    if (room < least) {
        error_set(&limit->error, EXIT_CANNOT_RUN, "it needs %s free to get past the cache, and %s is",
                  bytes_text(2 * least).text, bytes_text(2 * room).text);
        return;
    }
    int buffers = probe->kind == LIMIT_COPY ? 2 : 1;
    probe->size = bytes / buffers / 8 / READ_GRAIN * READ_GRAIN;
    limit->amount = (double)(probe->size * 8 * buffers);
    append(limit->method, sizeof limit->method, buffers == 2 ? "copies %s; both ways count" : "sums %s",
           bytes_text(probe->size * 8).text);
    prepare_total(probe);
    for (int i = 0; i < buffers; i++)
        probe->buffers[SOURCE + i] = device_allocate(device, probe->size * 8, &limit->error);
    device_span(device, &limit_fill, isa_best(), &(FillArgs){probe->buffers[SOURCE]}, probe->size,
                &limit->error);
    if (buffers == 2)
        device_fill(device, probe->buffers[TARGET], 0xff, probe->size * 8, &limit->error);
}

static void read_buffer(Probe *probe, int buffer) {
    ReadArgs args = {probe->buffers[buffer], probe->size, probe->buffers[TOTAL]};
    probe->kernels->read(probe->device, args, &probe->limit->error);
}

static void memory_pass(Probe *probe) {
    if (probe->kind == LIMIT_READ)
        read_buffer(probe, SOURCE);
    else
        device_copy(probe->device, probe->buffers[TARGET], probe->buffers[SOURCE], probe->size * 8,
                    &probe->limit->error);
}

static bool memory_is_right(Probe *probe) {
    uint64_t words = (uint64_t)probe->size, sum = words / 2 * (words - 1) * WORD_FACTOR;
    if (probe->kind == LIMIT_READ)
        return read_total(probe) == sum * (uint64_t)probe->passes;
    read_buffer(probe, TARGET);
    return read_total(probe) == sum;
}

const ProbeKind memory_probe = {prepare_memory, memory_pass, memory_is_right};

static void prepare_chains(Probe *probe) {
    Limit *limit = probe->limit;
    bool on_cpu = probe->device->backend == BACKEND_CPU;
    append(limit->method, sizeof limit->method, "%s%s%s",
           probe->kind != LIMIT_LOGIC           ? "multiply-adds in registers"
           : on_cpu && isa_best() != ISA_AVX512 ? "two inputs of 32 bits"
                                                : "three inputs of 32 bits",
           on_cpu ? ", " : "", on_cpu ? isa_name(isa_best()) : "");
    prepare_total(probe);
}

static void chain_pass(Probe *probe) {
    ChainArgs args = {1, probe->buffers[TOTAL]};
    probe->size = probe->kernels->chains(probe->device, probe->kind, args, &probe->limit->error);
    probe->limit->amount = (double)probe->size * CHAINS * ROUNDS * (probe->kind == LIMIT_LOGIC ? 1 : 2);
}

static bool chains_are_right(Probe *probe) {
    uint32_t x[CHAINS], sum = 0;
    for (int i = 0; i < CHAINS; i++)
        x[i] = (uint32_t)i + 1;
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < CHAINS; i++)
            x[i] = probe->kind == LIMIT_LOGIC ? x[i] ^ x[(i + 1) % CHAINS] : x[i] + 1;
    for (int i = 0; i < CHAINS; i++)
        sum += x[i];
    return read_total(probe) == sum * (uint64_t)(probe->size * probe->passes);
}

const ProbeKind chain_probe = {prepare_chains, chain_pass, chains_are_right};

#endif
