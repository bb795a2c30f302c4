/* A GPU's ceilings: one kernel that only loads, and one that only computes. */
#include "harness/limits_kernels.h"
#include "platform/cuda_check.h"
#include "platform/cuda_device.cuh"

enum { BLOCK = 256, LOADS = 4 };

static __device__ void add_to_total(uint64_t *total, uint64_t part) {
    part = sum_over_warp(part);
    if (lane_index() == 0)
        merge_count(total, part);
}

/* Resident blocks stride over the buffer, each thread with LOADS loads of 16 bytes in flight. */
static __global__ void __launch_bounds__(BLOCK) read_kernel(ReadArgs args) {
    const ulonglong2 *pairs = (const ulonglong2 *)args.words;
    uint64_t sum = 0;
    for (int64_t first = (int64_t)blockIdx.x * BLOCK * LOADS + threadIdx.x; first < args.count / 2;
         first += (int64_t)gridDim.x * BLOCK * LOADS) {
        ulonglong2 loaded[LOADS];
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            loaded[i] = __ldg(pairs + first + i * BLOCK);
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            sum += loaded[i].x + loaded[i].y;
    }
    add_to_total(args.total, sum);
}

template <typename Real> static __device__ Real step(Real x, Real, Real one) {
    return fma(one, one, x);
}

/* x ^ (next & mask) */
static __device__ uint32_t step(uint32_t x, uint32_t next, uint32_t mask) {
    asm volatile("lop3.b32 %0, %0, %1, %2, 0x78;" : "+r"(x) : "r"(next), "r"(mask));
    return x;
}

/* The chains seem to depend on the thread, or they would run once a warp, on the uniform pipe. */
template <typename Value, int sign>
static __global__ void __launch_bounds__(BLOCK) chain_kernel(ChainArgs args) {
    Value x[CHAINS], operand = (Value)(sign * (int)args.one), sum = 0;
#pragma unroll
    for (int i = 0; i < CHAINS; i++)
        x[i] = (Value)(i + 1 + threadIdx.x * (args.one - 1));
#pragma unroll 32
    for (int round = 0; round < ROUNDS; round++)
#pragma unroll
        for (int i = 0; i < CHAINS; i++)
            x[i] = step(x[i], x[(i + 1) % CHAINS], operand);
#pragma unroll
    for (int i = 0; i < CHAINS; i++)
        sum += x[i];
    add_to_total(args.total, (uint64_t)sum);
}

/* Launches as many blocks as are resident at once, and returns their threads. */
static int64_t fill_device(const Device *device, const void *function, const void *args, Error *error) {
    Launch launch = {"limit", NULL, function, {1, 1, 1}, {BLOCK, 1, 1}};
    if (!launch_check(device, &launch, error))
        return 0;
    launch.grid.x = (int64_t)device->units * launch.blocks_per_unit;
    device_launch(device, &launch, args, shape_of(0, 0, 0), error);
    return launch.grid.x * BLOCK;
}

static void cuda_read(const Device *device, ReadArgs args, Error *error) {
    fill_device(device, (const void *)read_kernel, &args, error);
}

static int64_t cuda_chains(const Device *device, LimitKind kind, ChainArgs args, Error *error) {
    const void *function = kind == LIMIT_FP32   ? (const void *)chain_kernel<float, 1>
                           : kind == LIMIT_FP64 ? (const void *)chain_kernel<double, 1>
                                                : (const void *)chain_kernel<uint32_t, -1>;
    return fill_device(device, function, &args, error);
}

static int attribute(const Device *device, cudaDeviceAttr which) {
    int value = 0;
    return cudaDeviceGetAttribute(&value, which, device->index) == cudaSuccess ? value : 0;
}

/* Operations a clock on one multiprocessor. Tensor rates are dense and add up in fp32; they are given only
 * for the architectures on which they do not differ from card to card. */
static double operations_per_clock(const Device *device, LimitKind kind) {
    int sm = device->architecture;
    double fp32 = sm <= 80 ? 128 : 256;
    int fp64_ratio = attribute(device, cudaDevAttrSingleToDoublePrecisionPerfRatio);
    switch (kind) {
    case LIMIT_FP32:
        return fp32;
    case LIMIT_FP64:
        return fp64_ratio ? fp32 / fp64_ratio : 0;
    case LIMIT_TENSOR_FP16:
        return sm == 80 ? 2048 : sm == 90 ? 4096 : sm == 100 ? 8192 : 0;
    case LIMIT_TENSOR_FP64:
        return sm == 80 ? 128 : sm == 90 ? 256 : 0;
    default:
        return 64;
    }
}

static double cuda_peak(const Device *device, LimitKind kind) {
    if (kind == LIMIT_READ || kind == LIMIT_COPY)
        return 2e6 * device->memory_clock_mhz * attribute(device, cudaDevAttrGlobalMemoryBusWidth) / 8;
    return 1e6 * device->clock_mhz * device->units * operations_per_clock(device, kind);
}

extern "C" const LimitKernels cuda_limit_kernels = {cuda_read, cuda_chains, cuda_peak};
