#include <math.h>
#include <stdlib.h>

#include "../../MM/problem.h"
#include "faults.h"

typedef void Change(const Product *shape, void *matrix, int64_t count);

/* Applies a change to one of the matrices. Returns the original, for free(). */
static void *change_matrix(Run *run, int buffer, Change *change) {
    Product shape = mm_shape(run->job);
    int64_t bytes = run->plan->buffers[buffer].bytes;
    char *copies = host_allocate(2 * bytes, "a planted fault", run->error);
    if (!copies)
        return NULL;
    device_read(run->device, copies, run->buffers[buffer], bytes, run->error);
    device_read(run->device, copies + bytes, run->buffers[buffer], bytes, run->error);
    change(&shape, copies + bytes, bytes / real_bytes(shape.fp64));
    device_write(run->device, run->buffers[buffer], copies + bytes, bytes, run->error);
    return copies;
}

static void restore_matrix(Run *run, int buffer, void *original) {
    if (original)
        device_write(run->device, run->buffers[buffer], original, run->plan->buffers[buffer].bytes,
                     run->error);
    free(original);
}

/* Leaves in C the product of changed operands, and A and B as they were. */
static void multiply_changed(Run *run, Change *change_a, Change *change_b) {
    void *a = change_matrix(run, MM_A, change_a);
    void *b = change_b ? change_matrix(run, MM_B, change_b) : NULL;
    run->plan->variant->run(run);
    restore_matrix(run, MM_A, a);
    restore_matrix(run, MM_B, b);
}

static void put_nan(const Product *shape, void *c, int64_t count) {
    set_real(c, count / 3, shape->fp64, NAN);
}

static void add_one(const Product *shape, void *c, int64_t count) {
    set_real(c, count / 3, shape->fp64, real_at(c, count / 3, shape->fp64) + 1);
}

static void negate_largest(const Product *shape, void *c, int64_t count) {
    int64_t largest = 0;
    for (int64_t i = 0; i < count; i++)
        if (fabs(real_at(c, i, shape->fp64)) > fabs(real_at(c, largest, shape->fp64)))
            largest = i;
    set_real(c, largest, shape->fp64, -real_at(c, largest, shape->fp64));
}

static void swap_columns(const Product *shape, void *c, int64_t count) {
    for (int64_t i = shape->n / 2; i + 1 < count; i += shape->n) {
        double first = real_at(c, i, shape->fp64);
        set_real(c, i, shape->fp64, real_at(c, i + 1, shape->fp64));
        set_real(c, i + 1, shape->fp64, first);
    }
}

/* TF32 and FP16 both keep 11 bits; FP16 also loses those below 2^-24. */
static double to_eleven_bits(double value, int least_exponent) {
    int exponent = 0;
    (void)frexp(value, &exponent);
    exponent = (int)max64(exponent - 11, least_exponent);
    return ldexp(nearbyint(ldexp(value, -exponent)), exponent);
}

static void round_to_tf32(const Product *shape, void *matrix, int64_t count) {
#pragma omp parallel for
    for (int64_t i = 0; i < count; i++)
        set_real(matrix, i, shape->fp64, to_eleven_bits(real_at(matrix, i, shape->fp64), -136));
}

static void round_to_fp16(const Product *shape, void *matrix, int64_t count) {
#pragma omp parallel for
    for (int64_t i = 0; i < count; i++)
        set_real(matrix, i, shape->fp64, to_eleven_bits(real_at(matrix, i, shape->fp64), -24));
}

/* The last 8 terms, for the last 16 rows only. */
static void drop_tile(const Product *shape, void *a, int64_t count) {
    for (int64_t i = max64(0, count - 16 * shape->k); i < count; i++)
        if (i % shape->k >= shape->k - 8)
            set_real(a, i, shape->fp64, 0);
}

static void nan_entry(Run *run) {
    free(change_matrix(run, MM_C, put_nan));
}

static void wrong_entry(Run *run) {
    free(change_matrix(run, MM_C, add_one));
}

static void wrong_sign(Run *run) {
    free(change_matrix(run, MM_C, negate_largest));
}

static void swapped_columns(Run *run) {
    free(change_matrix(run, MM_C, swap_columns));
}

static void tf32_product(Run *run) {
    multiply_changed(run, round_to_tf32, round_to_tf32);
}

static void fp16_product(Run *run) {
    multiply_changed(run, round_to_fp16, round_to_fp16);
}

static void dropped_tile(Run *run) {
    multiply_changed(run, drop_tile, NULL);
}

const Fault mm_faults[] = {
    {"nan", nan_entry},
    {"one-entry", wrong_entry},
    {"wrong-sign", wrong_sign},
    {"swapped-columns", swapped_columns},
    {"tf32", tf32_product},
    {"fp16", fp16_product},
    {"dropped-tile", dropped_tile},
    {0},
};
