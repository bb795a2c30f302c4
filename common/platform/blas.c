/* Neither library's header need be present, so the few entry points and constants used are declared here. */
#include "platform/blas.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "platform/library.h"

enum { CBLAS_ROW_MAJOR = 101, CBLAS_AS_IS = 111 };
enum { CUBLAS_AS_IS = 0, CUBLAS_ANY_ALGORITHM = -1, CUBLAS_SUM_FP32 = 68, CUBLAS_SUM_FP64 = 70 };
enum { CUDA_FP32 = 0, CUDA_FP64 = 1, CUDA_FP16 = 2 };

#define CBLAS_GEMM(name, Real)                                                                               \
    void (*name)(int, int, int, int, int, int, Real, const Real *, int, const Real *, int, Real, Real *, int)

static struct {
    Library library;
    CBLAS_GEMM(sgemm, float);
    CBLAS_GEMM(dgemm, double);
} cblas = {
    .library = {"CBLAS",
                {"libopenblas.so.0", "libopenblas.so", "libblis.so.4", "libcblas.so.3", "libblas.so.3"},
                "install OpenBLAS (libopenblas0, openblas)",
                NULL}};

static struct {
    Library library;
    int (*create)(void **);
    int (*version)(void *, int *);
    int (*set_stream)(void *, void *);
    const char *(*status_text)(int);
    int (*gemm)(void *, int, int, int, int, int, const void *, const void *, int, int, const void *, int, int,
                const void *, void *, int, int, int, int);
    void *handles[MOST_GPUS];
} cublas = {.library = {"cuBLAS",
                        {"libcublas.so.13", "libcublas.so.12", "libcublas.so"},
                        "add the CUDA Toolkit's lib64 folder to LD_LIBRARY_PATH",
                        NULL}};

static char descriptions[BACKEND_COUNT][128];

#define FIND(pointer, library, name, error)                                                                  \
    (((pointer) = (__typeof__(pointer))library_function(library, name, error)) != NULL)

static bool load_cblas(Error *error) {
    if (cblas.dgemm)
        return true;
    /* Otherwise OpenBLAS starts threads as it is loaded, and they spin beside the first samples. */
    setenv("OPENBLAS_NUM_THREADS", "1", 1);
    if (!FIND(cblas.sgemm, &cblas.library, "cblas_sgemm", error) ||
        !FIND(cblas.dgemm, &cblas.library, "cblas_dgemm", error))
        return false;
    Error optional = {0};
    const char *(*configuration)(void) = NULL;
    snprintf(descriptions[BACKEND_CPU], sizeof descriptions[0], "%s",
             FIND(configuration, &cblas.library, "openblas_get_config", &optional) ? configuration()
                                                                                   : "CBLAS");
    return true;
}

static bool cublas_succeeded(int status, const char *action, Error *error) {
    return status == 0 ||
           fail(error, EXIT_CANNOT_RUN, "cuBLAS could not %s: %s", action, cublas.status_text(status));
}

static bool load_cublas(const Device *device, Error *error) {
    void **handle = &cublas.handles[device->index];
    if (*handle)
        return true;
    int version = 0;
    bool loaded = FIND(cublas.create, &cublas.library, "cublasCreate_v2", error) &&
                  FIND(cublas.version, &cublas.library, "cublasGetVersion_v2", error) &&
                  FIND(cublas.set_stream, &cublas.library, "cublasSetStream_v2", error) &&
                  FIND(cublas.status_text, &cublas.library, "cublasGetStatusString", error) &&
                  FIND(cublas.gemm, &cublas.library, "cublasGemmEx", error) &&
                  cublas_succeeded(cublas.create(handle), "start", error) &&
                  cublas_succeeded(cublas.version(*handle, &version), "give its version", error);
    snprintf(descriptions[BACKEND_CUDA], sizeof descriptions[0], "cuBLAS %d.%d.%d", version / 10000,
             version / 100 % 100, version % 100);
    return loaded;
}

bool blas_prepare(const Device *device, const Gemm *gemm, Error *error) {
    if (max64(max64(gemm->m, gemm->n), max64(gemm->k, gemm->stride)) > INT_MAX)
        return fail(error, EXIT_CANNOT_RUN, "a BLAS library takes sizes up to %d", INT_MAX);
    if (device->backend == BACKEND_CUDA)
        return load_cublas(device, error);
    return gemm->type == BLAS_FP16 ? fail(error, EXIT_CANNOT_RUN, "CBLAS has no fp16 product")
                                   : load_cblas(error);
}

/* cuBLAS is column-major, so it is asked for the transpose: B' A'. */
static void queue_cublas(const Device *device, const Gemm *gemm, int stride, Error *error) {
    static const float single[] = {0, 1};
    static const double twice[] = {0, 1};
    static const int types[] = {[BLAS_FP16] = CUDA_FP16, [BLAS_FP32] = CUDA_FP32, [BLAS_FP64] = CUDA_FP64};
    bool fp64 = gemm->type == BLAS_FP64;
    const void *zero = fp64 ? (const void *)&twice[0] : &single[0];
    const void *one = fp64 ? (const void *)&twice[1] : &single[1];
    void *handle = cublas.handles[device->index];
    int type = types[gemm->type];
    if (cublas_succeeded(cublas.set_stream(handle, device->stream), "take the stream", error))
        cublas_succeeded(cublas.gemm(handle, CUBLAS_AS_IS, CUBLAS_AS_IS, (int)gemm->n, (int)gemm->m,
                                     (int)gemm->k, one, gemm->b, type, stride, gemm->a, type, (int)gemm->k,
                                     zero, gemm->c, type, stride, fp64 ? CUBLAS_SUM_FP64 : CUBLAS_SUM_FP32,
                                     CUBLAS_ANY_ALGORITHM),
                         "multiply", error);
}

void blas_multiply(const Device *device, const Gemm *gemm, Error *error) {
    if (failed(error))
        return;
    int m = (int)gemm->m, n = (int)gemm->n, k = (int)gemm->k, stride = gemm->stride ? (int)gemm->stride : n;
    if (device->backend == BACKEND_CUDA)
        queue_cublas(device, gemm, stride, error);
    else if (gemm->type == BLAS_FP64)
        cblas.dgemm(CBLAS_ROW_MAJOR, CBLAS_AS_IS, CBLAS_AS_IS, m, n, k, 1, gemm->a, k, gemm->b, stride, 0,
                    gemm->c, stride);
    else
        cblas.sgemm(CBLAS_ROW_MAJOR, CBLAS_AS_IS, CBLAS_AS_IS, m, n, k, 1, gemm->a, k, gemm->b, stride, 0,
                    gemm->c, stride);
}

const char *blas_description(const Device *device) {
    return descriptions[device->backend];
}
