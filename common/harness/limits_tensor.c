/* The probe of the tensor cores: cuBLAS's product of large random matrices. Zeros would draw less power, and
 * so run faster than any real job can. */
#include "harness/limits_probe.h"

#include "harness/generator.h"

/* An entry is a half-precision number of either sign, from 1/8 to 1 in size. */
PORTABLE uint16_t entry_bits(int matrix, int64_t index) {
    uint64_t random = draw(INPUT_SEED, (uint64_t)matrix, (uint64_t)index);
    return (uint16_t)((random & 0x83ff) | (12 + (uint32_t)(random >> 32) % 3) << 10);
}

PORTABLE double half_value(uint16_t bits) {
    int exponent = bits >> 10 & 31;
    double size =
        (double)((int64_t)((bits & 1023) + (exponent ? 1024 : 0)) << max64(exponent, 1)) / (1 << 25);
    return bits >> 15 ? -size : size;
}

typedef struct {
    void *entries;
    int matrix;
    bool half;
} MatrixArgs;

SPAN_KERNEL(limit_matrix, MatrixArgs) {
    FOR_SPAN(i, span) {
        if (args->half)
            ((uint16_t *)args->entries)[i] = entry_bits(args->matrix, i);
        else
            ((double *)args->entries)[i] = half_value(entry_bits(args->matrix, i));
    }
}

#if HOST_PASS

#include <math.h>

#include "harness/text.h"
#include "platform/blas.h"

enum { A, B, C };

static bool is_half(const Probe *probe) {
    return probe->kind == LIMIT_TENSOR_FP16;
}

static int64_t entry_bytes(const Probe *probe) {
    return is_half(probe) ? 2 : 8;
}

static Gemm product_of(const Probe *probe) {
    return (Gemm){.type = is_half(probe) ? BLAS_FP16 : BLAS_FP64,
                  .a = probe->buffers[A],
                  .b = probe->buffers[B],
                  .c = probe->buffers[C],
                  .m = probe->size,
                  .n = probe->size,
                  .k = probe->size};
}

/* The cards without a known peak are the slower ones, and get a smaller product. */
static void prepare_tensor(Probe *probe) {
    const Device *device = probe->device;
    Limit *limit = probe->limit;
    if (device->backend != BACKEND_CUDA) {
        error_set(&limit->error, EXIT_CANNOT_RUN, "only a GPU has tensor cores");
        return;
    }
    int64_t order = (is_half(probe) ? 8192 : 4096) / (probe->kernels->peak(device, probe->kind) > 0 ? 1 : 2);
    int64_t bytes = order * order * entry_bytes(probe);
    probe->size = order;
    limit->amount = 2 * pow((double)order, 3);
    Gemm product = product_of(probe);
    if (!blas_prepare(device, &product, &limit->error))
        return;
    append(limit->method, sizeof limit->method, "%s, order %d", blas_description(device), (int)order);
    for (int matrix = A; matrix <= C; matrix++)
        probe->buffers[matrix] = device_allocate(device, bytes, &limit->error);
    for (int matrix = A; matrix <= B; matrix++)
        device_span(device, &limit_matrix, isa_best(),
                    &(MatrixArgs){probe->buffers[matrix], matrix, is_half(probe)}, order * order,
                    &limit->error);
    device_fill(device, probe->buffers[C], 0xff, bytes, &limit->error);
}

static void tensor_pass(Probe *probe) {
    Gemm product = product_of(probe);
    blas_multiply(probe->device, &product, &probe->limit->error);
}

/* Entries are about 0.25 sqrt(order) in size, which half precision holds to within 0.05. */
static bool entry_is_right(Probe *probe, int64_t row, int64_t column) {
    int64_t order = probe->size;
    double expected = 0;
    for (int64_t k = 0; k < order; k++)
        expected +=
            half_value(entry_bits(A, row * order + k)) * half_value(entry_bits(B, k * order + column));
    union {
        uint16_t half;
        double real;
    } got = {.real = 0};
    device_read(probe->device, &got, (char *)probe->buffers[C] + (row * order + column) * entry_bytes(probe),
                entry_bytes(probe), &probe->limit->error);
    return is_half(probe) ? fabs(half_value(got.half) - expected) < 0.1 : fabs(got.real - expected) < 1e-9;
}

static bool product_is_right(Probe *probe) {
    bool right = true;
    for (int64_t i = 1; i <= 16; i++)
        right &= entry_is_right(probe, i * probe->size / 16 - 1, i * 977 % probe->size);
    return right;
}

const ProbeKind tensor_probe = {prepare_tensor, tensor_pass, product_is_right};

#endif
