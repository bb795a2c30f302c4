#include "harness/summary.h"

#include <math.h>
#include <stdlib.h>

static int ascending(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

void sort_values(double *values, int count) {
    qsort(values, (size_t)count, sizeof *values, ascending);
}

/* The median of the values, or of their distances from `*centre`. */
static double median_about(const double *values, int count, const double *centre) {
    double *sorted = count > 0 ? malloc((size_t)count * sizeof *sorted) : NULL;
    if (!sorted)
        return NAN;
    for (int i = 0; i < count; i++)
        sorted[i] = centre ? fabs(values[i] - *centre) : values[i];
    sort_values(sorted, count);
    double median = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
    free(sorted);
    return median;
}

double median_of(const double *values, int count) {
    return median_about(values, count, NULL);
}

double spread_of(const double *values, int count) {
    double median = median_of(values, count);
    return median == 0 ? 0 : 1.4826 * median_about(values, count, &median) / median;
}
