/* The centre and spread of timings. */
#pragma once

/* Into ascending order. */
void sort_values(double *values, int count);

/* The median of `count` values, which are left in their order. NaN if there are none. */
double median_of(const double *values, int count);

/* 1.4826 times the median absolute deviation, over the median: a relative standard deviation that a few
 * disturbed samples cannot move. */
double spread_of(const double *values, int count);
