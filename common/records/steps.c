/* Lone spikes are flattened first. Binary segmentation over windows of every scale then proposes steps, which
 * finds a short bump as well as a lasting change. Last, the test that `compare` uses removes the proposals
 * that it cannot confirm, the weakest first. */
#include "records/steps.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/summary.h"
#include "platform/device.h"
#include "records/statistics.h"

enum { LEAST_STRETCH = 3, SPIKE_WINDOW = 2 * LEAST_STRETCH - 1, REACH = 256 /* of the test, on each side */ };

#define SPIKE_DEVIATIONS 4
#define NOISE_ALLOWANCE 2.5

typedef struct {
    int count;
    double *logs, *sums, *scratch; /* sums[i] adds up the logs before i */
    double noise;
    Rule rule;
    int *starts;    /* of the stretches, and last of all `count` */
    double *doubts; /* of the step at each start */
    int stretches;
} Series;

/* From the gaps between neighbours, which steps hardly touch: their median is 0.954 standard deviations. */
static double noise_of(const Series *series, int first, int end) {
    for (int i = first + 1; i < end; i++)
        series->scratch[i - first - 1] = fabs(series->logs[i] - series->logs[i - 1]);
    return fmax(median_of(series->scratch, end - first - 1) / 0.954, LEAST_NOISE);
}

static void flatten_spikes(Series *series) {
    memcpy(series->scratch, series->logs, (size_t)series->count * sizeof *series->logs);
    for (int i = 0; i < series->count; i++) {
        int64_t first = min64(max64(i - SPIKE_WINDOW / 2, 0), series->count - SPIKE_WINDOW);
        double middle = median_of(series->scratch + first, SPIKE_WINDOW);
        if (fabs(series->logs[i] - middle) > SPIKE_DEVIATIONS * series->noise)
            series->logs[i] = middle;
    }
}

typedef struct {
    int at;
    double strength; /* the gap between two means, in units that give noise alone its own deviation */
} Split;

static void search_window(const Series *series, int first, int end, int middle, Split *best) {
    const double *sums = series->sums;
    for (int at = first + LEAST_STRETCH; at <= end - LEAST_STRETCH; at++) {
        double left = at - first, right = end - at;
        double gap = fabs((sums[end] - sums[at]) / right - (sums[at] - sums[first]) / left);
        double strength = gap * sqrt(left * right / (left + right));
        strength *= 1 - 1e-9 * abs(at - middle); /* so that equal steps split a range evenly */
        if (strength > best->strength && gap > series->rule.threshold / 2)
            *best = (Split){at, strength};
    }
}

/* The strongest split that stands out from the noise; at 0 if there is none. */
static int best_split(const Series *series, int first, int end) {
    Split best = {0, series->noise * (1 + sqrt(2 * log(series->count)))};
    for (int width = end - first; width >= 2 * LEAST_STRETCH; width /= 2)
        for (int start = first; start + width / 2 < end; start += width / 2)
            search_window(series, start, (int)min64(start + width, end), first + (end - first) / 2, &best);
    return best.at;
}

static void propose_steps(Series *series) {
    for (int i = 0; i < series->count; i++)
        series->sums[i + 1] = series->sums[i] + series->logs[i];
    int *starts = series->starts;
    for (int i = 0; i < series->stretches;) {
        int at = best_split(series, starts[i], starts[i + 1]);
        if (at == 0) {
            i++;
            continue;
        }
        memmove(starts + i + 2, starts + i + 1, (size_t)(series->stretches++ - i) * sizeof *starts);
        starts[i + 1] = at;
    }
}

static Estimate estimate_between(const Series *series, int first, int end) {
    memcpy(series->scratch, series->logs + first, (size_t)(end - first) * sizeof *series->logs);
    return estimate_of(series->scratch, end - first);
}

/* Unconfirmed steps inside a stretch must not pass for noise, or it would go on to swallow its neighbours. */
static Estimate side_of_step(const Series *series, int64_t first, int64_t end) {
    Estimate side = estimate_between(series, (int)first, (int)end);
    double most = NOISE_ALLOWANCE * fmax(series->noise, noise_of(series, (int)first, (int)end));
    side.variance = fmin(side.variance, most * most);
    return side;
}

/* Weighs the step into a stretch. A doubt of 1 or more means that it is not confirmed. */
static void weigh_step(Series *series, int stretch) {
    if (stretch < 1 || stretch >= series->stretches)
        return;
    const int *start = series->starts + stretch;
    Estimate before = side_of_step(series, max64(start[-1], *start - REACH), *start);
    Judgement step =
        judge(before, side_of_step(series, *start, min64(start[1], *start + REACH)), series->rule);
    bool large = fabs(log(step.ratio)) >= log1p(series->rule.threshold);
    series->doubts[stretch] = step.chance / series->rule.alarm + (large ? 0 : 1);
}

static void confirm_steps(Series *series) {
    for (int i = 1; i < series->stretches; i++)
        weigh_step(series, i);
    for (;;) {
        int weakest = 0;
        for (int i = 1; i < series->stretches; i++)
            if (series->doubts[i] > series->doubts[weakest])
                weakest = i;
        if (series->doubts[weakest] < 1)
            return;
        size_t later = (size_t)(series->stretches-- - weakest);
        memmove(series->starts + weakest, series->starts + weakest + 1, later * sizeof *series->starts);
        memmove(series->doubts + weakest, series->doubts + weakest + 1, later * sizeof *series->doubts);
        weigh_step(series, weakest - 1);
        weigh_step(series, weakest);
        weigh_step(series, weakest + 1);
    }
}

bool find_levels(const double *seconds, int count, double threshold, double *levels, Error *error) {
    int64_t room = count + 2;
    double *memory = host_allocate(room * (int64_t)(4 * sizeof(double) + sizeof(int)), "a history", error);
    if (!memory)
        return false;
    Series series = {.count = count,
                     .logs = memory,
                     .sums = memory + room,
                     .scratch = memory + 2 * room,
                     .doubts = memory + 3 * room,
                     .starts = (int *)(memory + 4 * room),
                     .stretches = 1,
                     .rule = rule_for(threshold, count, 0)};
    series.starts[1] = count;
    for (int i = 0; i < count; i++)
        series.logs[i] = log(seconds[i]);

    if (count >= 2 * LEAST_STRETCH) {
        series.noise = noise_of(&series, 0, count);
        flatten_spikes(&series);
        propose_steps(&series);
        confirm_steps(&series);
    }
    for (int stretch = 0; stretch < series.stretches; stretch++) {
        double level =
            exp(estimate_between(&series, series.starts[stretch], series.starts[stretch + 1]).centre);
        for (int i = series.starts[stretch]; i < series.starts[stretch + 1]; i++)
            levels[i] = level;
    }
    free(memory);
    return true;
}
