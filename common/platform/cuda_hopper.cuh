/* Hopper's barriers in shared memory, and the copies that report to them. For sm_90 and later. */
#pragma once

#include "platform/cuda_device.cuh"

DEVICE void barrier_start(unsigned barrier, int arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

/* The phase also waits for so many more bytes from the copy engine. */
DEVICE void barrier_expect(unsigned barrier, int bytes) {
    asm volatile("mbarrier.expect_tx.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(bytes) : "memory");
}

DEVICE void barrier_arrive(unsigned barrier) {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier) : "memory");
}

/* For the end of the phase of that parity. */
DEVICE void barrier_wait(unsigned barrier, unsigned parity) {
    for (int done = 0; !done;)
        asm volatile(
            "{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.b32 %0, 1, 0, p; }"
            : "=r"(done)
            : "r"(barrier), "r"(parity)
            : "memory");
}

DEVICE void barrier_arrive_expecting(unsigned barrier, int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
                 : "memory");
}

/* Arrives at the same barrier in a block of this cluster. */
DEVICE void barrier_arrive_in(unsigned barrier, unsigned block) {
    asm volatile("{ .reg .b32 there;"
                 "  mapa.shared::cluster.u32 there, %0, %1;"
                 "  mbarrier.arrive.shared::cluster.b64 _, [there]; }" ::"r"(barrier),
                 "r"(block)
                 : "memory");
}

/* Shows the rest of the cluster the barriers that this thread has started. */
DEVICE void publish_barriers() {
    asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
}

DEVICE void cluster_wait() {
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

#define BULK_COPY "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"

/* Copies to the same place in the first `blocks` blocks of the cluster, or for 1 to this block. */
DEVICE void copy_to_shared(unsigned to, const void *from, int bytes, unsigned barrier, int blocks) {
    if (blocks == 1)
        asm volatile(BULK_COPY " [%0], [%1], %2, [%3];" ::"r"(to), "l"(from), "r"(bytes), "r"(barrier)
                     : "memory");
    else
        asm volatile(BULK_COPY ".multicast::cluster [%0], [%1], %2, [%3], %4;" ::"r"(to), "l"(from),
                     "r"(bytes), "r"(barrier), "h"(uint16_t((1 << blocks) - 1))
                     : "memory");
}
