/* Yuen's test (Biometrika 61, 1974): Welch's t test on trimmed means, which a few disturbed processes move
 * little. */
#include "records/statistics.h"

#include <math.h>

#include "harness/summary.h"

enum { TRIM_FROM = 8, PROCESSES_FOR_A_FIRST_INTERVAL = 5 };

/* The regularised incomplete beta function, from its continued fraction by Lentz's method. */
static double incomplete_beta(double a, double b, double x) {
    bool mirrored = x > (a + 1) / (a + b + 2);
    double p = mirrored ? b : a, q = mirrored ? a : b, y = mirrored ? 1 - x : x;
    double fraction = 1, c = 1, d = 0;
    for (int i = 1; i < 2000; i++) {
        int m = i / 2;
        double term = y * (i % 2 ? -(p + m) * (p + q + m) : m * (q - m)) / ((p + i - 1) * (p + i));
        d = 1 / (1 + term * d);
        c = 1 + term / c;
        fraction *= c * d;
        if (fabs(c * d - 1) < 1e-12)
            break;
    }
    double value = exp(lgamma(p + q) - lgamma(p) - lgamma(q) + p * log(y) + q * log1p(-y)) / (p * fraction);
    return mirrored ? 1 - value : value;
}

double student_tail(double t, double freedom) {
    double tail = incomplete_beta(freedom / 2, 0.5, freedom / (freedom + t * t)) / 2;
    return t < 0 ? 1 - tail : tail;
}

double student_bound(double tail, double freedom) {
    double low = 0, high = 4;
    while (student_tail(high, freedom) > tail)
        high *= 2;
    for (int i = 0; i < 22; i++) {
        double middle = (low + high) / 2;
        *(student_tail(middle, freedom) > tail ? &low : &high) = middle;
    }
    return high;
}

Estimate estimate_of(double *logs, int count) {
    if (count < 2)
        return (Estimate){.count = count, .kept = count, .centre = count ? logs[0] : NAN};
    sort_values(logs, count);
    int cut = count < TRIM_FROM ? 0 : count / 5, kept = count - 2 * cut;
    double least = logs[cut], most = logs[count - 1 - cut], sum = 0, squares = 0;
    for (int i = cut; i < cut + kept; i++)
        sum += logs[i];

    /* The variance is that of the values with the trimmed ones moved to the nearest that was kept. */
    double mean = (sum + cut * (least + most)) / count;
    for (int i = 0; i < count; i++)
        squares += pow(fmin(fmax(logs[i], least), most) - mean, 2);
    double variance = squares / kept / (kept - 1) * count;
    return (Estimate){count, kept, sum / kept, fmax(variance, LEAST_NOISE * LEAST_NOISE)};
}

Rule rule_for(double threshold, int64_t rows, int64_t look) {
    double shares = look ? (double)look * (double)(look + 1) : 1;
    return (Rule){threshold, FALSE_ALARM_RATE / shares / (double)max64(rows, 1)};
}

Judgement judge(Estimate old, Estimate new, Rule rule) {
    double shift = new.centre - old.centre, least = log1p(rule.threshold);
    Judgement judgement = {CHANGE_INCONCLUSIVE, exp(shift), NAN, NAN, 1};
    if (old.count < 2 || new.count < 2)
        return judgement;

    /* A few processes can agree by luck, so the smaller side counts as no quieter than the larger. */
    double noisier = fmax(old.variance, new.variance);
    double a = (old.count < new.count ? noisier : old.variance) / old.count;
    double b = (new.count < old.count ? noisier : new.variance) / new.count;
    double freedom = (a + b) * (a + b) / (a * a / (old.kept - 1) + b * b / (new.kept - 1));
    double margin = student_bound((1 - CONFIDENCE) / 2, freedom) * sqrt(a + b);
    judgement.low = exp(shift - margin);
    judgement.high = exp(shift + margin);
    judgement.chance = student_tail(fabs(shift) / sqrt(a + b), freedom);

    bool significant = judgement.chance < rule.alarm;
    if (significant && shift >= least)
        judgement.change = CHANGE_SLOWER;
    else if ((significant ? shift : shift + margin) <= -least)
        judgement.change = CHANGE_FASTER;
    else if (shift + margin < least)
        judgement.change = CHANGE_SAME;
    return judgement;
}

static Estimate grown(Estimate estimate, int count) {
    if (count > estimate.count) {
        estimate.kept = (int)((int64_t)count * estimate.kept / estimate.count);
        estimate.count = count;
    }
    return estimate;
}

static int processes_if_ratio_stays(Estimate old, Estimate new, Rule rule) {
    int count = (int)min64(old.count, new.count), most = count + MOST_MORE_PROCESSES;
    do
        count += 1 + count / 8;
    while (count < most && judge(grown(old, count), grown(new, count), rule).change == CHANGE_INCONCLUSIVE);
    return (int)min64(count, most);
}

int processes_to_decide(Estimate old, Estimate new, Rule rule) {
    if (old.count < 2 || new.count < 2)
        return PROCESSES_FOR_A_FIRST_INTERVAL;
    int count = processes_if_ratio_stays(old, new, rule);
    if (judge(old, new, rule).low > 1)
        return count;
    new.centre = old.centre;
    return (int)max64(count, processes_if_ratio_stays(old, new, rule));
}
