/* A user's operands: two files, or one for A times its transpose. Shapes and memory are checked from the
 * headers, before an entry is read. */
#include "load.h"

#include <stdlib.h>
#include <string.h>

static bool refuse_as_too_large(const Market *market, const char *cause) {
    const Lines *lines = &market->lines;
    return fail(lines->error, EXIT_CANNOT_RUN, "%s:%ld: a %ld x %ld matrix is too large to hold densely: %s",
                lines->path, lines->number, market->rows, market->columns, cause);
}

/* `second` is NULL where B is the transpose of A. */
static bool take_shape(Job *job, const Sources *sources, const Market *first, const Market *second) {
    if (second && second->rows != first->columns)
        return lines_refuse(&second->lines,
                            "the shapes do not multiply: %s is %ld x %ld, and this is %ld x %ld",
                            first->lines.path, first->rows, first->columns, second->rows, second->columns);
    int64_t size[3] = {first->rows, second ? second->columns : first->rows, first->columns};
    if (sources->size_given && memcmp(size, job->size, sizeof size) != 0)
        return lines_refuse(&first->lines, "the product is %s, but --size says %s",
                            extents_text(size, 3).text, extents_text(job->size, 3).text);
    memcpy(job->size, size, sizeof size);
    double m = (double)size[AXIS_M], n = (double)size[AXIS_N], k = (double)size[AXIS_K];
    double bytes = (m * k + k * n + m * n) * (double)real_bytes(job->precision == PRECISION_FP64);
    if (bytes <= (double)sources->memory_bytes)
        return true;
    char cause[160];
    snprintf(cause, sizeof cause, "A, B and C need %s GB, and %s are free", figure_text(bytes / 1e9).text,
             bytes_text(sources->memory_bytes).text);
    return refuse_as_too_large(second && n > m ? second : first, cause);
}

/* Rounds doubles to floats where they lie, and gives back the half that is left over. */
static void *narrow(void *matrix, int64_t count) {
    for (int64_t index = 0; index < count; index++) {
        float value = (float)((double *)matrix)[index];
        memcpy((char *)matrix + 4 * index, &value, sizeof value);
    }
    void *smaller = realloc(matrix, 4 * (size_t)max64(count, 1));
    return smaller ? smaller : matrix;
}

/* Duplicates are summed in fp64, so that an entry is rounded to fp32 once. */
static void *read_matrix(Market *market, bool fp64) {
    Error shortage = {0};
    int64_t count = market->rows * market->columns;
    double *matrix = host_allocate(8 * count, "reading it", &shortage);
    if (matrix ? market_read(market, fp64, matrix) : refuse_as_too_large(market, shortage.text))
        return fp64 ? matrix : narrow(matrix, count);
    free(matrix);
    return NULL;
}

static void *transposed(const void *matrix, int64_t rows, int64_t columns, bool fp64, Error *error) {
    enum { STRIP = 16 };
    void *result = host_allocate(rows * columns * real_bytes(fp64), "the transpose", error);
    if (!result)
        return NULL;
#pragma omp parallel for
    for (int64_t first = 0; first < columns; first += STRIP)
        for (int64_t row = 0; row < rows; row++)
            for (int64_t column = first; column < min64(first + STRIP, columns); column++)
                set_real(result, column * rows + row, fp64, real_at(matrix, row * columns + column, fp64));
    return result;
}

static bool read_operands(Job *job, Market *first, Market *second, Operands *operands, Error *error) {
    bool fp64 = job->precision == PRECISION_FP64;
    int64_t m = job->size[AXIS_M], n = job->size[AXIS_N], k = job->size[AXIS_K];
    operands->a = read_matrix(first, fp64);
    if (operands->a)
        operands->b = second ? read_matrix(second, fp64) : transposed(operands->a, m, k, fp64, error);
    if (!operands->b)
        return false;
    job->digest = digest_bytes(0, operands->a, m * k * real_bytes(fp64));
    job->digest = digest_bytes(job->digest, operands->b, k * n * real_bytes(fp64));
    return true;
}

bool mm_load(Job *job, const Sources *sources, Error *error) {
    const char *const *files = sources->files;
    Market markets[2] = {0}, *second = sources->file_count > 1 ? &markets[1] : NULL;
    if (second && strcmp(files[0], "-") == 0 && strcmp(files[1], "-") == 0)
        return fail(error, EXIT_USAGE, "only one of the two matrices can come from standard input");
    Operands *operands = host_allocate(sizeof *operands, "the operands", error);
    bool loaded = operands && market_open(markets, files[0], error) &&
                  (!second || market_open(second, files[1], error)) &&
                  take_shape(job, sources, markets, second) &&
                  read_operands(job, markets, second, operands, error);
    lines_close(&markets[0].lines);
    lines_close(&markets[1].lines);
    if (loaded)
        job->input = operands;
    else
        mm_unload(operands);
    return loaded;
}

void mm_unload(void *input) {
    Operands *operands = input;
    if (operands) {
        free(operands->a);
        free(operands->b);
    }
    free(operands);
}
