/* The device's side of Launch.overlap: from sm_90 on, a kernel may start while the one before it ends. */
#pragma once

#define DEVICE static __device__ __forceinline__

DEVICE void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

DEVICE void await_kernel_before() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/* Waits first, so that whatever the kernel before last wrote may be read without waiting. The next kernel is
 * let in at once, while every multiprocessor is equally busy, so that its blocks are spread evenly too. */
DEVICE void take_turn() {
    await_kernel_before();
    let_next_kernel_start();
}
