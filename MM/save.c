/* The product as a Matrix Market array, with enough digits to give back every bit. */
#include <stdlib.h>

#include "problem.h"

enum { ENTRIES_AT_ONCE = 2048, LONGEST_LINE = 32 };

/* The threads print batches side by side, and write them in turn. */
static void write_entries(Product product, FILE *file) {
    int64_t count = product.m * product.n;
#pragma omp parallel for ordered schedule(static, 1)
    for (int64_t first = 0; first < count; first += ENTRIES_AT_ONCE) {
        char text[ENTRIES_AT_ONCE * LONGEST_LINE], *end = text;
        for (int64_t index = first; index < min64(first + ENTRIES_AT_ONCE, count); index++)
            end +=
                snprintf(end, LONGEST_LINE, "%.*g\n", product.fp64 ? 17 : 9,
                         real_at(product.c, index % product.m * product.n + index / product.m, product.fp64));
#pragma omp ordered
        fwrite(text, 1, (size_t)(end - text), file);
    }
}

void mm_save(Run *run, const char *path, FILE *file) {
    Product product = mm_shape(run->job);
    int64_t bytes = run->plan->buffers[MM_C].bytes;
    product.c = host_allocate(bytes, path, run->error);
    if (product.c && device_read(run->device, product.c, run->buffers[MM_C], bytes, run->error)) {
        fprintf(file, "%%%%MatrixMarket matrix array real general\n%ld %ld\n", product.m, product.n);
        write_entries(product, file);
    }
    free(product.c);
}
