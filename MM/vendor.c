/* The vendor's product: one cuBLAS call, or a CBLAS call on each thread for its block of C. */
#include "platform/blas.h"
#include "problem.h"

static Gemm gemm_of(Product product, Block block) {
    int64_t bytes = real_bytes(product.fp64), row = block.rows.offset, column = block.columns.offset;
    return (Gemm){product.fp64 ? BLAS_FP64 : BLAS_FP32,
                  (const char *)product.a + row * product.k * bytes,
                  (const char *)product.b + column * bytes,
                  (char *)product.c + (row * product.n + column) * bytes,
                  block.rows.extent,
                  block.columns.extent,
                  product.k,
                  product.n};
}

static void plan_vendor(Plan *plan) {
    Product product = mm_shape(plan->job);
    Gemm sizes = {.type = BLAS_FP32, .m = product.m, .n = product.n, .k = product.k};
    /* These GPUs have fp64 tensor cores, which DGEMM uses. */
    int architecture = plan->device->architecture;
    bool tensor = architecture == 80 || architecture == 90 || architecture == 100;
    if (blas_prepare(plan->device, &sizes, plan->error) && product.fp64 && tensor)
        plan->demand.pipe = PIPE_TENSOR_FP64;
}

static void run_cublas(Run *run) {
    Product product = mm_product(run);
    Gemm gemm = gemm_of(product, (Block){{0, product.m}, {0, product.n}});
    blas_multiply(run->device, &gemm, run->error);
}

static void run_cblas(Run *run) {
    Product product = mm_product(run);
    int threads = run->device->threads;
#pragma omp parallel for schedule(static, 1)
    for (int thread = 0; thread < threads; thread++) {
        Gemm gemm = gemm_of(product, mm_cut(product.m, product.n, shape_of(16, 4, 1), threads, thread));
        if (gemm.m > 0 && gemm.n > 0)
            blas_multiply(run->device, &gemm, run->error);
    }
}

static const char *library_used(Run *run) {
    return blas_description(run->device);
}

const Variant mm_vendor_cpu = {
    .name = "vendor",
    .backend = BACKEND_CPU,
    .summary = "CBLAS, a block of C a thread",
    .plan = plan_vendor,
    .run = run_cblas,
    .method = library_used,
};

const Variant mm_vendor_cuda = {
    .name = "vendor",
    .backend = BACKEND_CUDA,
    .summary = "cuBLAS SGEMM or DGEMM",
    .plan = plan_vendor,
    .run = run_cublas,
    .method = library_used,
};
