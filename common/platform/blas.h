/* The vendor's matrix product: cuBLAS on a GPU, CBLAS on the CPU. Both are loaded when first needed. */
#pragma once

#include "platform/device.h"

BEGIN_C

typedef enum {
    BLAS_FP16, /* cuBLAS only: fp16 matrices, summed in fp32 */
    BLAS_FP32,
    BLAS_FP64
} BlasType;

/* C = A B, with A of m x k and B of k x n, row-major, in the device's memory. */
typedef struct {
    BlasType type;
    const void *a, *b;
    void *c;
    int64_t m, n, k;
    int64_t stride; /* entries from row to row of B and of C, or 0 for n */
} Gemm;

/* Loads the library. It needs no matrices, and refuses sizes that the library cannot take. */
bool blas_prepare(const Device *device, const Gemm *gemm, Error *error);

/* Queues a prepared product on a GPU. On the CPU it computes it on the calling thread alone, and several
 * threads may call at once: Gridmark's threads are pinned and waiting, where the library's own would not be.
 */
void blas_multiply(const Device *device, const Gemm *gemm, Error *error);

/* The prepared library and its version; for OpenBLAS also the kernels that it chose. */
const char *blas_description(const Device *device);

END_C
