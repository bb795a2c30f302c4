/* What a product is checked against. */
#pragma once

#include "problem.h"

BEGIN_C

/* Of a row r and a vector v. An array of these is also the vector of a further product. */
typedef struct {
    double dot, dot_rest; /* the sum of r v, in two parts */
    double weight;        /* the sum of |r| times v's weight, which for a column of B is |v| */
    double sum, squares;  /* of r */
} Sums;

typedef struct {
    int64_t row, column;
} Entry;

/* Each returns an array for free(), or NULL once the run has failed. `vector` and `entries` are on the host.
 */
Sums *mm_times_vector(Run *run, const void *matrix, int64_t rows, int64_t columns, const Sums *vector);
Sums *mm_exact_entries(Run *run, const Entry *entries, int64_t count); /* `sum` is what C holds */

enum { REFERENCE_ENTRIES = 3 };

/* A class's C[0][0], C[M/2][N/3] and C[M-1][N-1], or NULL for class U. */
const double *mm_reference(const Job *job);

END_C
