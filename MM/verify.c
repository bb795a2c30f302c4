/* Three checks: every entry through a product with a random vector (Freivalds), a sample of entries against
 * their exact values, and a class's reference entries. Each rank judges its own block. */
#include <float.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>

#include "harness/generator.h"
#include "harness/text.h"
#include "platform/ranks.h"
#include "verify.h"

enum { SAMPLES = 4096 };

/* What the ranks add up. */
enum { TOTAL_SUM, TOTAL_SQUARES, TOTAL_ERROR_SQUARES, TOTAL_SAMPLES, TOTAL_WRONG, TOTAL_COUNT };

typedef struct {
    Run *run;
    Verdict *verdict;
    Product product;
    Block block;
    double roundoff;
    double underflow; /* allowed for each entry */
    uint64_t seed;
    double totals[TOTAL_COUNT];
} Audit;

/* True the first time, when the caller says why. */
static bool first_fault(Audit *audit) {
    return audit->totals[TOTAL_WRONG]++ == 0;
}

static bool find_in_block(const Audit *audit, Entry *entry) {
    entry->row -= audit->block.rows.offset;
    entry->column -= audit->block.columns.offset;
    return entry->row >= 0 && entry->row < audit->product.m && entry->column >= 0 &&
           entry->column < audit->product.n;
}

static void check_entry(Audit *audit, Entry entry, double computed, double exact, double error,
                        double bound) {
    if (!(error <= bound && isfinite(computed)) && first_fault(audit))
        append(audit->verdict->why, sizeof audit->verdict->why,
               "C[%ld][%ld] is %.17g and should be %.17g, to within %.3g",
               entry.row + audit->block.rows.offset, entry.column + audit->block.columns.offset, computed,
               exact, bound);
}

/* Signs at random and magnitudes in [1/2, 1), all over a power of two that keeps a row's sum from
 * overflowing where its terms do not. */
static Sums *random_vector(const Audit *audit, double scale) {
    Sums *x =
        host_allocate(audit->product.n * (int64_t)sizeof *x, "verifying the product", audit->run->error);
    for (int64_t j = 0; x && j < audit->product.n; j++) {
        uint64_t bits = draw(audit->seed, 0, (uint64_t)(audit->block.columns.offset + j));
        x[j].dot = (bits & 1 ? scale : -scale) * (0.5 + (double)(bits >> 12) * 0x1p-53);
        x[j].weight = scale;
    }
    return x;
}

static void compare_rows(Audit *audit, const Sums *bx, const Sums *abx, const Sums *cx, double scale) {
    const Product *product = &audit->product;
    double b_squares = 0;
    for (int64_t k = 0; k < product->k; k++)
        b_squares += bx[k].squares;
    for (int64_t i = 0; i < product->m; i++) {
        double bound = audit->run->job->input
                           ? (double)(product->k + 4) * audit->roundoff * abx[i].weight
                           : 8 * audit->roundoff * sqrt(abx[i].squares * b_squares) * scale;
        bound += (double)product->n * audit->underflow * scale;
        double error = fabs((cx[i].dot - abx[i].dot) + (cx[i].dot_rest - abx[i].dot_rest));
        int64_t row = i + audit->block.rows.offset;
        bool finite = isfinite(cx[i].weight);
        if (!finite && abx[i].weight >= (product->fp64 ? DBL_MAX : FLT_MAX) * scale / 2)
            error_set(audit->run->error, EXIT_USAGE, "row %ld of the product, counting from 1, overflows %s",
                      row + 1, product->fp64 ? "fp64; scale the matrices" : "fp32; try --precision fp64");
        if (!finite && first_fault(audit))
            append(audit->verdict->why, sizeof audit->verdict->why, "row %ld of C holds NaN or infinity",
                   row);
        if (!(error <= bound) && first_fault(audit))
            append(audit->verdict->why, sizeof audit->verdict->why,
                   "row %ld of C times a random vector is off by %.3g, and %.3g is allowed", row,
                   error / scale, bound / scale);
        audit->totals[TOTAL_SUM] += cx[i].sum;
        audit->totals[TOTAL_SQUARES] += cx[i].squares;
    }
}

static void check_every_entry(Audit *audit) {
    Run *run = audit->run;
    const Product *product = &audit->product;
    double scale = ldexp(1, -1 - ilogb((double)product->n));
    Sums *x = random_vector(audit, scale);
    Sums *bx = mm_times_vector(run, product->b, product->k, product->n, x);
    /* B x may itself underflow, and a large entry of A would magnify that. */
    for (int64_t k = 0; bx && k < product->k; k++)
        bx[k].weight += (double)product->n * DBL_MIN;
    Sums *abx = mm_times_vector(run, product->a, product->m, product->k, bx);
    Sums *cx = mm_times_vector(run, product->c, product->m, product->n, x);
    if (bx && abx && cx)
        compare_rows(audit, bx, abx, cx, scale);
    free(x);
    free(bx);
    free(abx);
    free(cx);
}

/* The same entries on every run, so that variants' errors can be compared; all of them for a small C. */
static int64_t choose_samples(const Audit *audit, Entry entries[SAMPLES]) {
    int64_t width = audit->run->job->size[AXIS_N], area = audit->run->job->size[AXIS_M] * width, count = 0;
    for (int64_t i = 0; i < min64(area, SAMPLES); i++) {
        int64_t index = area > SAMPLES ? (int64_t)(draw(INPUT_SEED, 2, (uint64_t)i) % (uint64_t)area) : i;
        entries[count] = (Entry){index / width, index % width};
        count += find_in_block(audit, &entries[count]);
    }
    return count;
}

static void check_samples(Audit *audit) {
    Entry entries[SAMPLES];
    int64_t count = choose_samples(audit, entries);
    Sums *exact = count ? mm_exact_entries(audit->run, entries, count) : NULL;
    for (int64_t i = 0; exact && i < count; i++) {
        double error = fabs((exact[i].sum - exact[i].dot) - exact[i].dot_rest);
        double unit = audit->roundoff * exact[i].weight;
        check_entry(audit, entries[i], exact[i].sum, exact[i].dot, error,
                    (double)(audit->product.k + 4) * unit + audit->underflow);
        double relative = error == 0 ? 0 : error / fmax(unit, DBL_TRUE_MIN);
        audit->totals[TOTAL_ERROR_SQUARES] += relative * relative;
        audit->totals[TOTAL_SAMPLES]++;
    }
    free(exact);
}

static void check_references(Audit *audit, const double values[REFERENCE_ENTRIES]) {
    const Product *product = &audit->product;
    int64_t m = audit->run->job->size[AXIS_M], n = audit->run->job->size[AXIS_N];
    Entry entries[REFERENCE_ENTRIES] = {{0, 0}, {m / 2, n / 3}, {m - 1, n - 1}};
    for (int i = 0; i < REFERENCE_ENTRIES; i++) {
        if (!find_in_block(audit, &entries[i]))
            continue;
        Sums *exact = mm_exact_entries(audit->run, &entries[i], 1);
        if (exact)
            check_entry(audit, entries[i], exact->sum, values[i], fabs(exact->sum - values[i]),
                        4 * audit->roundoff * (double)product->k);
        free(exact);
    }
}

static void conclude(const Audit *audit, Verdict *verdict) {
    const double *totals = audit->totals;
    double error_rms = sqrt(totals[TOTAL_ERROR_SQUARES] / totals[TOTAL_SAMPLES]);
    verdict->correct = totals[TOTAL_WRONG] == 0;
    if (!verdict->correct && !verdict->why[0])
        append(verdict->why, sizeof verdict->why, "another rank's block of C is wrong");
    if (isfinite(error_rms))
        append(verdict->remark, sizeof verdict->remark, "rms error %.3f, in units of u sum |a| |b|",
               error_rms);
    /* json_real() gives NULL for what JSON cannot hold, and o? turns that into null. */
    verdict->result = json_pack("{s:o?, s:o?, s:o?, s:s}", "sum", json_real(totals[TOTAL_SUM]), "frobenius",
                                json_real(sqrt(totals[TOTAL_SQUARES])), "error_rms", json_real(error_rms),
                                "seed", hex_text(audit->seed).text);
}

void mm_verify(Run *run, Verdict *verdict) {
    Product product = mm_product(run);
    Audit audit = {.run = run,
                   .verdict = verdict,
                   .product = product,
                   .block = mm_block(run->job),
                   .roundoff = product.fp64 ? 0x1p-53 : 0x1p-24,
                   .underflow = (double)product.k * (product.fp64 ? DBL_MIN : FLT_MIN),
                   .seed = fresh_seed()};
    const double *values = mm_reference(run->job);
    ranks_sum_counts(&audit.seed, 1);
    check_every_entry(&audit);
    check_samples(&audit);
    if (values)
        check_references(&audit, values);
    ranks_sum_reals(audit.totals, TOTAL_COUNT);
    append(verdict->against, sizeof verdict->against,
           "%sa product with a random vector and %.0f exact entries", values ? "the reference values, " : "",
           audit.totals[TOTAL_SAMPLES]);
    conclude(&audit, verdict);
}
