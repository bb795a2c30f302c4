/* Two forms for a C too narrow or too flat to fill a tile. Each reads the large operand once, where it lies.
 */
#include <string.h>

#include "tuned_cpu.h"

/* ---- Narrow: the vectors run along K, against a transposed copy of some terms of B ---- */

#define FOR_DOTS(row, column)                                                                                \
    FOR_UNROLLED(row, DOT_ROWS)                                                                              \
        FOR_UNROLLED(column, DOT_COLUMNS)

/* Some dot products over the packed terms. Rows and columns beyond the block repeat its last, and are not
 * stored. */
#define DEFINE_DOTS(name, Real)                                                                              \
    static void name(const Share *share, Part rows, Part columns, Part terms) {                              \
        typedef Real Vector __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(Real)), may_alias));    \
        enum { LANES = VECTOR_BYTES / sizeof(Real) };                                                        \
        const Product *product = &share->product;                                                            \
        const Real *a[DOT_ROWS], *b[DOT_COLUMNS];                                                            \
        Vector sums[DOT_ROWS][DOT_COLUMNS];                                                                  \
        FOR_DOTS(i, j) {                                                                                     \
            a[i] = (const Real *)product->a + nearest(rows, i) * product->k + terms.offset;                  \
            b[j] = (const Real *)packed_column(share, nearest(columns, j));                                  \
            sums[i][j] = (Vector){0};                                                                        \
        }                                                                                                    \
        int64_t whole = terms.extent / LANES * LANES;                                                        \
        for (int64_t k = 0; k < whole; k += LANES)                                                           \
            FOR_DOTS(i, j)                                                                                   \
                sums[i][j] += *(const Vector *)(a[i] + k) * *(const Vector *)(b[j] + k);                     \
        FOR_DOTS(i, j)                                                                                       \
            if (i < rows.extent && j < columns.extent) {                                                     \
                Real *c = (Real *)product->c + (rows.offset + i) * product->n + columns.offset + j, sum = 0; \
                Vector lanes = sums[i][j];                                                                   \
                for (int64_t k = whole; k < terms.extent; k++)                                               \
                    sum += a[i][k] * b[j][k];                                                                \
                for (int lane = 0; lane < LANES; lane++)                                                     \
                    sum += lanes[lane];                                                                      \
                *c = terms.offset > share->terms.offset ? *c + sum : sum;                                    \
            }                                                                                                \
    }

static inline int64_t nearest(Part part, int index) {
    return part.offset + min64(index, part.extent - 1);
}

/* A spare cache line keeps the columns in different sets of the cache. */
static inline char *packed_column(const Share *share, int64_t column) {
    return share->packed_b + (column - share->block.columns.offset) *
                                 (share->blocking.depth * real_bytes(share->product.fp64) + CACHE_LINE);
}

DEFINE_DOTS(fp32_dots, float)
DEFINE_DOTS(fp64_dots, double)

PORTABLE void transpose_b(const Share *share, Part terms, bool fp64) {
    const Product product = share->product;
    Part columns = share->block.columns;
    for (int64_t column = columns.offset; column < columns.offset + columns.extent; column++) {
        char *packed = packed_column(share, column);
#pragma GCC unroll 4
        for (int64_t k = 0; k < terms.extent; k++)
            set_real(packed, k, fp64, real_at(product.b, (terms.offset + k) * product.n + column, fp64));
    }
}

void ISA_NAME(mm_multiply_dots)(const Share *share) {
    Block block = share->block;
    for (int64_t done = 0; done < share->terms.extent; done += share->blocking.depth) {
        Part terms = step_of(share->terms, done, share->blocking.depth);
        if (share->product.fp64)
            transpose_b(share, terms, true);
        else
            transpose_b(share, terms, false);
        for (int64_t row = 0; row < block.rows.extent; row += DOT_ROWS)
            for (int64_t column = 0; column < block.columns.extent; column += DOT_COLUMNS)
                (share->product.fp64 ? fp64_dots : fp32_dots)(share, step_of(block.rows, row, DOT_ROWS),
                                                              step_of(block.columns, column, DOT_COLUMNS),
                                                              terms);
    }
}

/* ---- Flat: multiples of B's rows are added to C's, which stay in the cache ---- */

enum { ROWS_OF_B = 8 };

#define DEFINE_MULTIPLES(name, Real)                                                                         \
    PORTABLE void name(const Product *product, int64_t row, Part columns, int64_t term, int count) {         \
        const Real *restrict a = (const Real *)product->a + row * product->k + term;                         \
        const Real *restrict b = (const Real *)product->b + term * product->n + columns.offset;              \
        Real *restrict c = (Real *)product->c + row * product->n + columns.offset;                           \
        int64_t n = product->n;                                                                              \
        VECTORISED                                                                                           \
        for (int64_t j = 0; j < columns.extent; j++) {                                                       \
            Real sum = a[0] * b[j];                                                                          \
            UNROLLED                                                                                         \
            for (int k = 1; k < count; k++)                                                                  \
                sum += a[k] * b[k * n + j];                                                                  \
            c[j] += sum;                                                                                     \
        }                                                                                                    \
    }

DEFINE_MULTIPLES(fp32_multiples, float)
DEFINE_MULTIPLES(fp64_multiples, double)

PORTABLE void add_multiples(const Product *product, Block block, int64_t term, int count) {
    for (int64_t row = block.rows.offset; row < block.rows.offset + block.rows.extent; row++)
        if (product->fp64)
            fp64_multiples(product, row, block.columns, term, count);
        else
            fp32_multiples(product, row, block.columns, term, count);
}

void ISA_NAME(mm_multiply_rows)(const Share *share) {
    const Product product = share->product;
    int64_t bytes = real_bytes(product.fp64), stop = share->terms.offset + share->terms.extent;
    for (int64_t done = 0; done < share->block.columns.extent; done += share->blocking.columns) {
        Block block = {share->block.rows, step_of(share->block.columns, done, share->blocking.columns)};
        for (int64_t row = block.rows.offset; row < block.rows.offset + block.rows.extent; row++)
            memset((char *)product.c + (row * product.n + block.columns.offset) * bytes, 0,
                   (size_t)(block.columns.extent * bytes));
        int64_t term = share->terms.offset;
        for (; term + ROWS_OF_B <= stop; term += ROWS_OF_B)
            add_multiples(&product, block, term, ROWS_OF_B);
        for (; term < stop; term++)
            add_multiples(&product, block, term, 1);
    }
}
