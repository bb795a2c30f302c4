/* Adds up the products of the slices of K, always in the same order. A block's x runs over entries of C, and
 * its y shares out the slices. */
#include "platform/cuda_device.cuh"
#include "tuned_cuda.h"

enum { THREADS = 256, SLICES_PER_THREAD = 4 };

struct Partials {
    const void *slices;
    void *c;
    int64_t entries;
    int count;
};

template <class Real>
static __global__ void __launch_bounds__(THREADS) add_slices(const __grid_constant__ Partials partials) {
    __shared__ Real sums[THREADS];
    take_turn();
    int64_t entry = (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
    Real sum = 0;
#pragma unroll SLICES_PER_THREAD
    for (int slice = threadIdx.y; slice < partials.count && entry < partials.entries; slice += blockDim.y)
        sum += ((const Real *)partials.slices)[slice * partials.entries + entry];
    sums[threadIdx.y * blockDim.x + threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.y > 0 || entry >= partials.entries)
        return;
    for (int other = 1; other < blockDim.y; other++)
        sum += sums[other * blockDim.x + threadIdx.x];
    ((Real *)partials.c)[entry] = sum;
}

extern "C" Slices mm_plan_slices(Plan *plan, int count) {
    if (count == 1)
        return {count};
    Product product = mm_shape(plan->job);
    int64_t entries = product.m * product.n, sharers = 1;
    while (sharers < WARP && 2 * sharers * SLICES_PER_THREAD <= count)
        sharers *= 2;
    Launch launch = {"add",
                     NULL,
                     product.fp64 ? (const void *)add_slices<double> : (const void *)add_slices<float>,
                     {divide_up(entries, THREADS / sharers), 1, 1},
                     {THREADS / sharers, sharers, 1}};
    launch.overlap = true;
    return {count, plan_launch(plan, launch), plan_scratch(plan, count * entries * real_bytes(product.fp64))};
}

extern "C" void *mm_slices_target(const Run *run, Slices slices) {
    return slices.count > 1 ? run->scratch + slices.offset : run->buffers[MM_C];
}

extern "C" void mm_add_slices(Run *run, Slices slices) {
    Product product = mm_product(run);
    Partials partials = {mm_slices_target(run, slices), product.c, product.m * product.n, slices.count};
    if (slices.count > 1)
        run_launch(run, slices.launch, &partials);
}
