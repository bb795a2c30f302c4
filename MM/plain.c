/* The verifier's dot products, computed on the device in higher precision than the product: fp64 for fp32,
 * and pairs of doubles for fp64. They share nothing with the variants.
 *
 * A task is a piece of one dot product, so that long ones are shared out too. The host joins the pieces. */
#include "verify.h"

#include <math.h>
#include <stdlib.h>

enum { PIECE = 2048 };

typedef struct {
    Product product;
    const void *matrix;
    const void *list; /* the vector, or the entries */
    int64_t count, length;
    Sums *pieces; /* piece p of dot product i is at p * count + i */
} Dots;

/* Knuth's error-free addition. */
PORTABLE void add_exactly(Sums *sums, double term, double rest) {
    double sum = sums->dot + term, taken = sum - sums->dot;
    sums->dot_rest += (sums->dot - (sum - taken)) + (term - taken) + rest;
    sums->dot = sum;
}

PORTABLE void add_term(Sums *sums, double value, double factor, double factor_rest, bool fp64) {
    if (fp64) {
        double rounded = fma(value, factor, 0.0); /* unlike value * factor, never fused into the addition */
        add_exactly(sums, rounded, fma(value, factor, -rounded) + value * factor_rest);
    } else {
        sums->dot += value * factor;
    }
}

SPAN_KERNEL(mm_row_sums, Dots) {
    const Sums *vector = (const Sums *)args->list;
    bool fp64 = args->product.fp64;
    FOR_SPAN(task, span) {
        int64_t row = task % args->count, first = task / args->count * PIECE;
        Sums sums = {0, 0, 0, 0, 0};
        for (int64_t i = first; i < min64(first + PIECE, args->length); i++) {
            double value = real_at(args->matrix, row * args->length + i, fp64);
            add_term(&sums, value, vector[i].dot, vector[i].dot_rest, fp64);
            sums.weight += fabs(value) * vector[i].weight;
            sums.sum += value;
            sums.squares += value * value;
        }
        args->pieces[task] = sums;
    }
}

SPAN_KERNEL(mm_entry_sums, Dots) {
    const Product *product = &args->product;
    FOR_SPAN(task, span) {
        Entry entry = ((const Entry *)args->list)[task % args->count];
        int64_t first = task / args->count * PIECE;
        Sums sums = {0, 0, 0, 0, 0};
        for (int64_t k = first; k < min64(first + PIECE, product->k); k++) {
            double a = real_at(product->a, entry.row * product->k + k, product->fp64);
            double b = real_at(product->b, k * product->n + entry.column, product->fp64);
            add_term(&sums, a, b, 0, product->fp64);
            sums.weight += fabs(a * b);
        }
        /* The computed entry travels back with the first piece. */
        if (first == 0)
            sums.sum = real_at(product->c, entry.row * product->n + entry.column, product->fp64);
        args->pieces[task] = sums;
    }
}

#if HOST_PASS

static void join_pieces(Sums *pieces, int64_t count, int64_t tasks) {
    for (int64_t task = count; task < tasks; task++) {
        Sums *whole = &pieces[task % count];
        add_exactly(whole, pieces[task].dot, pieces[task].dot_rest);
        whole->weight += pieces[task].weight;
        whole->sum += pieces[task].sum;
        whole->squares += pieces[task].squares;
    }
}

static Sums *compute(Run *run, const Kernel *kernel, Dots dots, int64_t list_bytes) {
    if (failed(run->error))
        return NULL;
    int64_t tasks = dots.count * divide_up(dots.length, PIECE), bytes = tasks * (int64_t)sizeof(Sums);
    Sums *sums = host_allocate(bytes, "verifying the product", run->error);
    char *memory = sums ? device_allocate(run->device, bytes + list_bytes, run->error) : NULL;
    if (memory) {
        device_write(run->device, memory + bytes, dots.list, list_bytes, run->error);
        dots.list = memory + bytes;
        dots.pieces = (Sums *)memory;
        run_span(run, kernel, &dots, tasks);
        device_read(run->device, sums, memory, bytes, run->error);
        device_free(run->device, memory);
    }
    if (!memory || failed(run->error)) {
        free(sums);
        return NULL;
    }
    join_pieces(sums, dots.count, tasks);
    return sums;
}

Sums *mm_times_vector(Run *run, const void *matrix, int64_t rows, int64_t columns, const Sums *vector) {
    Dots dots = {mm_product(run), matrix, vector, rows, columns, NULL};
    return compute(run, &mm_row_sums, dots, columns * (int64_t)sizeof *vector);
}

Sums *mm_exact_entries(Run *run, const Entry *entries, int64_t count) {
    Dots dots = {mm_product(run), NULL, entries, count, run->job->size[AXIS_K], NULL};
    return compute(run, &mm_entry_sums, dots, count * (int64_t)sizeof *entries);
}

#endif
