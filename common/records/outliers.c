/* Medians are the lower of two middle values, so that of two devices, or two pairs, the faster sets the norm.
 */
#include "records/outliers.h"

#include <math.h>

#include "harness/summary.h"
#include "records/statistics.h"

#define NOISE_DEVIATIONS 3
#define MAD_TO_DEVIATION 1.4826

/* The scatter of a few devices is so uncertain that, taken strictly, it would excuse anything. */
enum { EXTRA_FREEDOM = 8 };

/* Grows a run outwards from the middle of sorted times, nearest first, until it holds half of them. */
static double median_distance(const double *seconds, int count, int middle) {
    double distance = 0;
    for (int below = middle - 1, above = middle + 1; above - below - 1 <= middle;) {
        double down = below >= 0 ? log(seconds[middle] / seconds[below]) : INFINITY;
        double up = above < count ? log(seconds[above] / seconds[middle]) : INFINITY;
        distance = fmin(down, up);
        below -= down <= up;
        above += down > up;
    }
    return distance;
}

Band ordinary_band(double *seconds, int count, double noise, double threshold, int64_t rows) {
    sort_values(seconds, count);
    int middle = (count - 1) / 2;
    double scatter = MAD_TO_DEVIATION * median_distance(seconds, count, middle);
    double deviations = student_bound(rule_for(threshold, rows, 0).alarm / 2, count + EXTRA_FREEDOM);
    double reach = exp(fmax(log1p(threshold), fmax(deviations * scatter, NOISE_DEVIATIONS * noise)));
    return (Band){seconds[middle], seconds[middle] / reach, seconds[middle] * reach};
}
