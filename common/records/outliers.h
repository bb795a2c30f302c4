/* Naming the devices that stand out from their like. */
#pragma once

#include "platform/portable.h"

#define DEFAULT_OUTLIER_THRESHOLD 0.05

/* Times from `low` to `high` are ordinary. */
typedef struct {
    double centre, low, high;
} Band;

/* From one time for each of `count` like devices, which are sorted. An outlier is further from their median
 * than the threshold, than `noise` (the relative spread of one device's samples) can explain, and than the
 * scatter of the others can. `rows` counts the times of the whole survey, which share its rate of false
 * alarms. */
Band ordinary_band(double *seconds, int count, double noise, double threshold, int64_t rows);
