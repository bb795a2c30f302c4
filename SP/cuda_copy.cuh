/* Copies of tiles between device memory and shared memory, by the block's threads or, from sm_90 on, by the
 * copy engine. The two have the same members, and all the block's threads call each of them.
 *
 * Fetches run in the background, in groups. A group may be read after its await() and a barrier. What the
 * threads have written may be stored after a publish(). */
#pragma once

#include <cuda_pipeline.h>

#include "cuda_physics.cuh"

/* Where a tile starts in a view. */
struct Corner {
    int column, row, sheet;
};

/* The part of a tile that lies inside its view. */
struct Patch {
    double *array;
    int rows, doubles;
};

DEVICE Patch patch_at(const View &view, Corner corner) {
    return {view.array + corner.sheet * view.sheet_stride + corner.row * view.row_stride + corner.column,
            min(view.boxes * view.box_rows, view.rows - corner.row),
            min(view.pitch, view.doubles - corner.column)};
}

struct ThreadCopier {
    /* Calls `copy` for the thread's grains, with their places in the tile and in the view. */
    template <typename Grain, typename Copy>
    DEVICE void for_own(double *tile, const View &view, Corner corner, Copy copy) {
        constexpr int GRAIN = sizeof(Grain) / sizeof(double);
        const Patch patch = patch_at(view, corner);
        const int first_row = (int)(((float)threadIdx.x + 0.5F) * view.per_thread);
        if (first_row >= view.down)
            return;
#pragma unroll 1
        for (int column = GRAIN * ((int)threadIdx.x - first_row * view.across); column < patch.doubles;
             column += GRAIN * view.across) {
            int in_tile = first_row * view.pitch + column;
            double *in_array = patch.array + first_row * view.row_stride + column;
#pragma unroll 1
            for (int row = first_row; row < patch.rows; row += view.down) {
                copy((Grain *)(tile + in_tile), (Grain *)in_array);
                in_tile = opaque(in_tile + view.down * view.pitch);
                in_array += view.down * view.row_stride;
            }
        }
    }
    template <typename Copy>
    DEVICE void for_own_grains(double *tile, const View &view, Corner corner, Copy copy) {
        if (view.pitch % 2)
            for_own<double>(tile, view, corner, copy);
        else
            for_own<double2>(tile, view, corner, copy);
    }

    template <bool LONG_ROWS> __device__ void fetch(int, double *tile, const View &view, Corner corner) {
        for_own_grains(tile, view, corner,
                       [](auto *to, auto *from) { __pipeline_memcpy_async(to, from, sizeof *to); });
    }
    __device__ void close(int) {
        __pipeline_commit();
    }
    /* `later` groups have been closed since this one, whose number has been used `uses` times before. */
    __device__ void await(int, int /* uses */, int later) {
        __pipeline_wait_prior(later);
    }
    __device__ void publish() {
        __syncthreads();
    }
    template <bool LONG_ROWS> __device__ void store(double *tile, const View &view, Corner corner) {
        for_own_grains(tile, view, corner, [](auto *from, auto *to) { *to = *from; });
    }
    /* Until all but the last LATER stores have left shared memory. */
    template <int LATER> __device__ void await_stores() {}
};

#if __CUDA_ARCH__ >= 900

#include "platform/cuda_hopper.cuh"

/* One thread asks for the boxes of a tile, and a barrier in shared memory counts each group's bytes.
 * LONG_ROWS fit no box, and go one by one. */
struct EngineCopier {
    static constexpr int GROUPS = 4;
    unsigned barriers;
    bool in_last_warp;

    __device__ unsigned barrier(int group) const {
        return barriers + group * (unsigned)sizeof(uint64_t);
    }
    __device__ bool leads() const {
        int elected = 0;
        if (in_last_warp)
            asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.b32 %0, 1, 0, p; }"
                         : "=r"(elected));
        return elected;
    }

    __device__ EngineCopier() : in_last_warp(warp_index() == (int)blockDim.x / WARP - 1) {
        __shared__ uint64_t memory[GROUPS];
        barriers = shared_address(memory);
        if (threadIdx.x < GROUPS)
            barrier_start(barrier((int)threadIdx.x), 1);
        publish();
    }
    template <bool LONG_ROWS>
    __device__ void fetch(int group, double *tile, const View &view, Corner corner) {
        if (!leads())
            return;
        const Patch patch = patch_at(view, corner);
        const int pieces = LONG_ROWS ? patch.rows : view.boxes;
        const int bytes = LONG_ROWS ? patch.doubles * (int)sizeof(double)
                                    : view.box_rows * view.pitch * (int)sizeof(double);
        barrier_expect(barrier(group), pieces * bytes);
#pragma unroll 1
        for (int n = 0; n < pieces; n++)
            if (LONG_ROWS)
                copy_to_shared(shared_address(tile + n * view.pitch), patch.array + n * view.row_stride,
                               bytes, barrier(group), 1);
            else
                asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes "
                             "[%0], [%1, {%2, %3, %4}], [%5];" ::"r"(shared_address(tile) + n * bytes),
                             "l"(&view.map), "r"(corner.column), "r"(corner.row + n * view.box_rows),
                             "r"(corner.sheet), "r"(barrier(group))
                             : "memory");
    }
    __device__ void close(int group) {
        if (leads())
            barrier_arrive(barrier(group));
    }
    __device__ void await(int group, int uses, int) {
        barrier_wait(barrier(group), uses % 2);
    }
    __device__ void publish() {
        asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
        __syncthreads();
    }
    template <bool LONG_ROWS> __device__ void store(double *tile, const View &view, Corner corner) {
        if (!leads())
            return;
        const Patch patch = patch_at(view, corner);
#pragma unroll 1
        for (int n = 0; n < (LONG_ROWS ? patch.rows : view.boxes); n++)
            if (LONG_ROWS)
                asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(
                                 patch.array + n * view.row_stride),
                             "r"(shared_address(tile + n * view.pitch)),
                             "r"(patch.doubles * (int)sizeof(double))
                             : "memory");
            else
                asm volatile(
                    "cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%1, %2, %3}], [%4];" ::"l"(
                        &view.map),
                    "r"(corner.column), "r"(corner.row + n * view.box_rows), "r"(corner.sheet),
                    "r"(shared_address(tile + n * view.box_rows * view.pitch))
                    : "memory");
        asm volatile("cp.async.bulk.commit_group;");
    }
    template <int LATER> __device__ void await_stores() {
        if (leads())
            asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(LATER) : "memory");
    }
};

#else

struct EngineCopier : ThreadCopier {}; /* never launched */

#endif
