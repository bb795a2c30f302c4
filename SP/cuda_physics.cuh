/* SP's arithmetic for the tuned GPU kernels, with fast roots. */
#pragma once

#include "platform/cuda_device.cuh"
#include "tuned_cuda.h"

/* The hardware's 20-bit estimates and one step of third order reach the last bit or two. Unlike `/` and
 * sqrt(), they have no branch for special values to break up the instruction stream. */
PORTABLE double quick_reciprocal(double x) {
    double estimate = 0;
#ifdef __CUDA_ARCH__
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(x));
#endif
    double error = fma(-x, estimate, 1.0);
    return fma(estimate, fma(error, error, error), estimate);
}

PORTABLE double quick_rsqrt(double x) {
    double estimate = 0;
#ifdef __CUDA_ARCH__
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(x));
#endif
    double error = fma(-x * estimate, estimate, 1.0);
    return fma(estimate * error, fma(0.375, error, 0.5), estimate);
}

#define SP_RECIPROCAL quick_reciprocal
#define SP_RSQRT quick_rsqrt
#include "physics.h"

DEVICE Five five_at(const double *point) {
    return {{point[0], point[1], point[2], point[3], point[4]}};
}

DEVICE void put_five(double *point, Five five) {
    FOR_COMPONENTS(m) {
        point[m] = five.at[m];
    }
}
