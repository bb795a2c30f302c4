/* MM: the dense product C = A B, row-major, in fp32 or fp64. docs/mm.md defines it. */
#pragma once

#include "harness/seam.h"

BEGIN_C

/* job->size holds M, N and K. */
enum { AXIS_M, AXIS_N, AXIS_K };
enum { MM_A, MM_B, MM_C };

/* What job->input points to: a user's whole matrices in host memory, dense and row-major, of float or
 * double as job->precision says. All entries are finite. */
typedef struct {
    void *a; /* M x K */
    void *b; /* K x N */
} Operands;

typedef struct {
    Part rows, columns;
} Block;

/* Block `index` of a matrix cut into `count` blocks that are as nearly square as `count` allows. Cuts fall
 * on multiples of `grain` (x columns, y rows). Some blocks are empty if the matrix is too small. */
Block mm_cut(int64_t rows, int64_t columns, Shape grain, int count, int index);

/* The block of C that this rank computes. Its buffers hold these rows of A, these columns of B and this
 * block, each as a matrix of its own, so to a variant it is a whole product. */
Block mm_block(const Job *job);

/* A rank's product: m x k times k x n. */
typedef struct {
    const void *a, *b;
    void *c;
    int64_t m, n, k;
    bool fp64;
} Product;

Product mm_shape(const Job *job); /* without the pointers */
Product mm_product(const Run *run);

PORTABLE int64_t real_bytes(bool fp64) {
    return fp64 ? 8 : 4;
}

PORTABLE double real_at(const void *matrix, int64_t index, bool fp64) {
    return fp64 ? ((const double *)matrix)[index] : (double)((const float *)matrix)[index];
}

PORTABLE void set_real(void *matrix, int64_t index, bool fp64, double value) {
    if (fp64)
        ((double *)matrix)[index] = value;
    else
        ((float *)matrix)[index] = (float)value;
}

PORTABLE double mm_flops(Product product) {
    return 2 * (double)product.m * (double)product.n * (double)product.k;
}

const char *mm_plain_method(Run *run);
void mm_generate(Run *run);
void mm_verify(Run *run, Verdict *verdict);
bool mm_load(Job *job, const Sources *sources, Error *error);
void mm_unload(void *input);
void mm_save(Run *run, const char *path, FILE *file);

extern const Variant mm_tuned_cpu, mm_baseline_cpu, mm_vendor_cpu;
extern const Variant mm_tuned_cuda, mm_tiled_cuda, mm_baseline_cuda, mm_vendor_cuda;

END_C
