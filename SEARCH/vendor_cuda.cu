/* CUB's DeviceSelect::If over the start positions, with a predicate that compares byte by byte. */
#include <cub/device/device_select.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include "platform/cuda_check.h"
#include "problem.h"

/* The CUB of CUDA 12.0 counts items in an int. */
constexpr int64_t MOST_ITEMS = 1 << 30;

/* The start of the scratch; CUB's own memory follows. */
struct alignas(256) Totals {
    int64_t written;
    int selected;
};

struct Occurs {
    Pass pass;
    int64_t offset;
    __device__ bool operator()(int64_t position) const {
        for (int64_t at = 0; at < pass.length; at++)
            if (pass.text[position - offset + at] != pass.pattern[at])
                return false;
        return true;
    }
};

/* A call's matches follow all earlier ones; those that do not fit land on the spare entry. */
struct Destination {
    const Totals *totals;
    int64_t capacity;
    __host__ __device__ int64_t operator()(int64_t match) const {
        return min64(totals->written + match, capacity);
    }
};

static __global__ void search_add_selected(Totals *totals, uint64_t *count) {
    totals->written += totals->selected;
    *count += (uint64_t)totals->selected;
}

/* Without `totals`, only sets `bytes` to the memory that CUB needs. */
static cudaError_t select_matches(const Search &search, Pass pass, Part starts, Totals *totals, size_t &bytes,
                                  cudaStream_t stream) {
    auto places = thrust::make_transform_iterator(thrust::counting_iterator<int64_t>(0),
                                                  Destination{totals, search.capacity});
    return cub::DeviceSelect::If(totals ? totals + 1 : NULL, bytes,
                                 thrust::counting_iterator<int64_t>(search.owned.offset + starts.offset),
                                 thrust::make_permutation_iterator(search.positions, places),
                                 totals ? &totals->selected : NULL, (int)starts.extent,
                                 Occurs{pass, search.owned.offset}, stream);
}

static void plan_vendor(Plan *plan) {
    Search search = search_sizes(plan->job);
    size_t *bytes = PLAN_DETAIL(size_t, plan);
    Part most = {0, min64(search.held, MOST_ITEMS)};
    if (CUDA_OK(select_matches(search, Pass{}, most, NULL, *bytes, stream_of(plan->device)), plan->error))
        plan_scratch(plan, (int64_t)(sizeof(Totals) + *bytes));
    plan->graph = plan->job->ranks == 1;
}

static void run_vendor(Run *run) {
    Search search = search_of(run);
    Totals *totals = (Totals *)run->scratch;
    size_t bytes = *PLAN_DETAIL(const size_t, run->plan);
    cudaStream_t stream = stream_of(run->device);
    run_phase(run, "select");
    device_fill(run->device, totals, 0, sizeof *totals, run->error);
    device_fill(run->device, search.counts, 0, 8L * search.passes, run->error);
    for (int index = 0; index < search.passes; index++) {
        Pass pass = search_device_pass(run, index);
        for (int64_t first = 0; first < pass.starts && !failed(run->error); first += MOST_ITEMS) {
            Part starts = {first, min64(MOST_ITEMS, pass.starts - first)};
            CUDA_OK(select_matches(search, pass, starts, totals, bytes, stream), run->error);
            search_add_selected<<<1, 1, 0, stream>>>(totals, search.counts + index);
            CUDA_OK(cudaGetLastError(), run->error);
        }
    }
    search_total_counts(run);
}

extern "C" const Variant search_vendor_cuda = {
    "vendor",   BACKEND_CUDA, "CUB's DeviceSelect::If over the start positions", NULL, plan_vendor,
    run_vendor, NULL};
