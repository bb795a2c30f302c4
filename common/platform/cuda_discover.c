/* Which GPUs there are, and what they are. */
#include "platform/control.h"

#if HAVE_CUDA

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "platform/cuda_check.h"

static bool first_line_has(const char *path, const char *words) {
    char line[256] = "";
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool has = fgets(line, sizeof line, file) && strstr(line, words);
    fclose(file);
    return has;
}

/* The bus shows a card whether or not a driver works. Its alias holds the vendor and the class. */
static bool card_on_bus(void) {
    glob_t found;
    bool present = false;
    if (glob("/sys/bus/pci/devices/*/modalias", 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc && !present; i++)
            present = first_line_has(found.gl_pathv[i], "pci:v000010DE") &&
                      first_line_has(found.gl_pathv[i], "bc03");
    globfree(&found);
    return present;
}

int gpu_count(Short *why, Error *error) {
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (visible && (!*visible || *visible == '-' || strcmp(visible, "NoDevFiles") == 0)) {
        *why = (Short){"CUDA_VISIBLE_DEVICES hides every GPU"};
        return 0;
    }
    int count = 0;
    cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaSuccess && count > 0)
        return (int)min64(count, MOST_GPUS);
    cudaGetLastError();
    *why = (Short){"this machine has no NVIDIA GPU"};
    if (card_on_bus())
        error_set(
            error, EXIT_CANNOT_RUN,
            "this machine has an NVIDIA GPU that CUDA %d.%d cannot use (%s); mend that, or use --backend cpu",
            CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10, cudaGetErrorString(status));
    return 0;
}

static void describe_driver(Device *device) {
    char release[32] = "";
    FILE *file = fopen("/sys/module/nvidia/version", "re");
    if (file) {
        if (fgets(release, sizeof release, file))
            release[strcspn(release, "\n")] = ' ';
        fclose(file);
    }
    int cuda = 0;
    cudaDriverGetVersion(&cuda);
    snprintf(device->driver, sizeof device->driver, "%s(CUDA %d.%d)", release, cuda / 1000, cuda % 1000 / 10);
}

static void describe_uuid(Device *device, const cudaUUID_t *uuid) {
    char *end = stpcpy(device->uuid, "GPU");
    for (int i = 0; i < 16; i++) {
        bool dash = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;
        end += snprintf(end, 4, "%s%02x", dash ? "-" : "", (unsigned char)uuid->bytes[i]);
    }
}

bool gpu_describe(Device *device, int index, Error *error) {
    struct cudaDeviceProp facts;
    int clock_khz, memory_clock_khz;
    if (!CUDA_OK(cudaGetDeviceProperties(&facts, index), error) ||
        !CUDA_OK(cudaDeviceGetAttribute(&clock_khz, cudaDevAttrClockRate, index), error) ||
        !CUDA_OK(cudaDeviceGetAttribute(&memory_clock_khz, cudaDevAttrMemoryClockRate, index), error))
        return false;
    *device = (Device){.backend = BACKEND_CUDA,
                       .index = index,
                       .units = facts.multiProcessorCount,
                       .cache_bytes = facts.l2CacheSize,
                       .capability = facts.major * 10 + facts.minor,
                       .threads_per_unit = facts.maxThreadsPerMultiProcessor,
                       .shared_per_block = (int64_t)facts.sharedMemPerBlockOptin,
                       .shared_per_unit = (int64_t)facts.sharedMemPerMultiprocessor,
                       .clock_mhz = clock_khz / 1000,
                       .memory_clock_mhz = memory_clock_khz / 1000,
                       .memory_bytes = (int64_t)facts.totalGlobalMem};
    snprintf(device->name, sizeof device->name, "%s", facts.name);
    snprintf(device->bus_id, sizeof device->bus_id, "%04x:%02x:%02x.0", facts.pciDomainID,
             facts.pciBusID & 0xff, facts.pciDeviceID & 0xff);
    describe_uuid(device, &facts.uuid);
    describe_driver(device);
    return true;
}

#endif
