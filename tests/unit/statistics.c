/* Seeded simulations of the rules behind compare, history and survey. */
#include "records/statistics.h"

#include <math.h>

#include "records/outliers.h"
#include "records/steps.h"
#include "unit.h"

enum { MOST_PROCESSES = 128 };

/* A process's deviation, in standard deviations of the undisturbed noise. */
typedef double Noise(void);

static double uniform(void) {
    return ((double)random_between(0, (1 << 30) - 1) + 0.5) / (1 << 30);
}

static double normal(void) {
    double radius = sqrt(-2 * log(uniform()));
    return radius * cos(2 * M_PI * uniform());
}

/* Student's t with two degrees of freedom, whose variance is infinite. */
static double heavy_tailed(void) {
    double u = uniform();
    return (2 * u - 1) / sqrt(2 * u * (1 - u));
}

/* One process in ten is held up by as much as 25 deviations, and none is ever sped up. */
static double disturbed(void) {
    double delay = uniform() < 0.1 ? 25 * uniform() : 0;
    return normal() + delay;
}

typedef struct {
    Noise *noise;
    double deviation, slowdown; /* the slowdown is of the first row */
    int rows, old_count, new_count;
    bool interleaved;
} Scenario;

static void simulate(double *logs, int count, const Scenario *scenario, double slowdown) {
    for (int i = 0; i < count; i++)
        logs[i] = log1p(slowdown) + scenario->deviation * scenario->noise();
}

/* The share of comparisons in which some row is called slower. */
static double alarm_rate(Scenario scenario, int trials) {
    int alarms = 0;
    for (int trial = 0; trial < trials; trial++) {
        bool alarm = false;
        for (int row = 0; row < scenario.rows; row++) {
            double old[MOST_PROCESSES], new[MOST_PROCESSES];
            simulate(old, scenario.old_count, &scenario, 0);
            simulate(new, scenario.new_count, &scenario, row == 0 ? scenario.slowdown : 0);
            alarm |= judge(estimate_of(old, scenario.old_count), estimate_of(new, scenario.new_count),
                           rule_for(DEFAULT_THRESHOLD, scenario.rows, 0))
                         .change == CHANGE_SLOWER;
        }
        alarms += alarm;
    }
    return (double)alarms / trials;
}

TEST(students_t_agrees_with_its_tables) {
    static const double cases[][3] = {{1, 0.025, 12.7062},
                                      {2, 0.005, 9.9248},
                                      {10, 0.025, 2.2281},
                                      {30, 0.0005, 3.6460},
                                      {1e5, 0.025, 1.9600}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        double bound = student_bound(cases[i][1], cases[i][0]);
        EXPECT(fabs(bound - cases[i][2]) < 2e-4, "%g degrees: %g, not %g", cases[i][0], bound, cases[i][2]);
    }
    EXPECT(student_tail(0, 5) == 0.5 && fabs(student_tail(-1, 1) - 0.75) < 1e-12,
           "the centre or the left tail is wrong");
}

TEST(false_alarms_stay_under_one_percent) {
    static const Scenario scenarios[] = {
        {normal, 0.02, 0, 4, 10, 10},         {heavy_tailed, 0.02, 0, 4, 10, 10},
        {disturbed, 0.02, 0, 4, 10, 10},      {normal, 0.02, 0, 100, 10, 10},
        {heavy_tailed, 0.02, 0, 100, 10, 10}, {disturbed, 0.02, 0, 100, 10, 10},
        {normal, 0.20, 0, 4, 10, 10},         {normal, 0.20, 0, 4, 3, 3},
        {normal, 0.20, 0, 4, 30, 2}};
    for (int i = 0; i < COUNT_OF(scenarios); i++) {
        double rate = alarm_rate(scenarios[i], scenarios[i].rows > 4 ? 500 : 2000);
        EXPECT(rate <= 0.01, "scenario %d: false alarms in %.2f%%", i, 100 * rate);
    }
}

TEST(a_tenth_slower_is_caught) {
    double rate = alarm_rate((Scenario){normal, 0.02, 0.10, 4, 10, 10}, 2000);
    EXPECT(rate >= 0.95, "caught in %.2f%%", 100 * rate);
}

/* As `compare --interleaved` does it. */
static Change change_in_pairs(const double *old, const double *new, int count, Rule rule) {
    double ratios[MOST_PROCESSES];
    for (int i = 0; i < count; i++)
        ratios[i] = new[i] - old[i];
    return judge((Estimate){.count = count, .kept = count}, estimate_of(ratios, count), rule).change;
}

/* As the scripts do it: half as many processes again after each inconclusive look. */
static Change change_after_looks(const Scenario *scenario) {
    double old[MOST_PROCESSES], new[MOST_PROCESSES];
    Change change = CHANGE_INCONCLUSIVE;
    for (int look = 1, have = 0, due = 5; due <= MOST_PROCESSES && change == CHANGE_INCONCLUSIVE; look++) {
        simulate(old + have, due - have, scenario, 0);
        simulate(new + have, due - have, scenario, scenario->slowdown);
        Rule rule = rule_for(DEFAULT_THRESHOLD, 1, look);
        change = scenario->interleaved ? change_in_pairs(old, new, due, rule)
                                       : judge(estimate_of(old, due), estimate_of(new, due), rule).change;
        have = due;
        due += (due + 1) / 2;
    }
    return change;
}

static double share_after_looks(Scenario scenario, Change change, int trials) {
    int count = 0;
    for (int trial = 0; trial < trials; trial++)
        count += change_after_looks(&scenario) == change;
    return (double)count / trials;
}

TEST(looking_again_adds_no_false_alarms) {
    for (int interleaved = 0; interleaved < 2; interleaved++) {
        Scenario noisy = {.noise = normal, .deviation = 0.3, .interleaved = interleaved}, quiet = noisy;
        quiet.deviation = 0.02;
        double alarms = share_after_looks(noisy, CHANGE_SLOWER, 2000);
        double same = share_after_looks(quiet, CHANGE_SAME, 1000);
        quiet.slowdown = 0.06;
        double caught = share_after_looks(quiet, CHANGE_SLOWER, 1000);
        EXPECT(alarms <= 0.01, "false alarms in %.2f%%", 100 * alarms);
        EXPECT(same >= 0.98 && caught >= 0.98, "same in %.1f%%, 6%% slower caught in %.1f%%", 100 * same,
               100 * caught);
    }
}

TEST(the_advised_number_of_processes_decides) {
    Rule rule = rule_for(DEFAULT_THRESHOLD, 1, 0);
    Estimate side = {.count = 4, .kept = 4, .variance = 0.05 * 0.05};
    /* 2.02 x 0.05 x sqrt(2 / n) falls below log(1.03) at n = 24. */
    int advised = processes_to_decide(side, side, rule);
    EXPECT(judge(side, side, rule).change == CHANGE_INCONCLUSIVE && advised >= 24 && advised <= 28, "%d",
           advised);
    Estimate lucky = {.count = 4, .kept = 4, .centre = -0.04, .variance = side.variance};
    EXPECT(processes_to_decide(side, lucky, rule) == advised, "a gain that may be luck lowered the advice");
}

/* ---- Steps ---- */

enum { HISTORY = 200 };

/* Returns the number of steps found, and the first two places. */
static int steps_in(const double *shape, Noise *noise, int places[2]) {
    double seconds[HISTORY], levels[HISTORY];
    for (int i = 0; i < HISTORY; i++)
        seconds[i] = exp(shape[i] + 0.015 * noise());
    Error error = {0};
    find_levels(seconds, HISTORY, DEFAULT_THRESHOLD, levels, &error);
    int count = 0;
    for (int i = 1; i < HISTORY; i++)
        if (levels[i] != levels[i - 1] && count++ < 2)
            places[count - 1] = i;
    return count;
}

TEST(noise_and_spikes_make_no_step) {
    static Noise *const noises[] = {normal, heavy_tailed, disturbed};
    double flat[HISTORY] = {0};
    for (int i = 0; i < COUNT_OF(noises); i++) {
        int alarms = 0, places[2];
        for (int trial = 0; trial < 500; trial++)
            alarms += steps_in(flat, noises[i], places) > 0;
        EXPECT(alarms <= 10, "noise %d: steps in %d of 500 flat histories", i, alarms);
    }
}

TEST(a_slowdown_and_its_fix_are_found_in_place) {
    double bump[HISTORY] = {0};
    for (int i = 90; i < 102; i++)
        bump[i] = 0.12;
    int exact = 0, places[2];
    for (int trial = 0; trial < 200; trial++)
        exact += steps_in(bump, normal, places) == 2 && places[0] == 90 && places[1] == 102;
    EXPECT(exact >= 190, "found in %d of 200", exact);
}

TEST(small_steps_do_not_hide_large_ones) {
    enum { LONG_HISTORY = 3000, STRETCH = 10 };
    static double seconds[LONG_HISTORY], shape[LONG_HISTORY], levels[LONG_HISTORY];
    for (int i = 0; i < LONG_HISTORY; i++) {
        shape[i] = i % STRETCH ? shape[i - 1] : uniform();
        seconds[i] = exp(shape[i] + 0.01 * normal());
    }
    find_levels(seconds, LONG_HISTORY, DEFAULT_THRESHOLD, levels, &(Error){0});
    for (int i = STRETCH; i < LONG_HISTORY; i += STRETCH)
        EXPECT(fabs(shape[i] - shape[i - 1]) < 0.25 || levels[i] != levels[i - 1], "missed the step at %d",
               i);
}

/* ---- Outliers ---- */

enum { FLEET = 1000 };

/* The first `slow` devices take a fifth longer. Returns how many devices are misjudged. */
static int misjudged(int devices, int slow, double deviation) {
    double seconds[FLEET], sorted[FLEET];
    for (int i = 0; i < devices; i++)
        seconds[i] = sorted[i] = (i < slow ? 1.2 : 1) * exp(deviation * normal());
    Band band = ordinary_band(sorted, devices, 0.001, DEFAULT_OUTLIER_THRESHOLD, devices);
    int wrong = 0;
    for (int i = 0; i < devices; i++)
        wrong += (seconds[i] > band.high) != (i < slow) || seconds[i] < band.low;
    return wrong;
}

TEST(outliers_are_named_among_few_devices_and_a_thousand) {
    static const struct {
        int devices, slow;
        double deviation;
    } fleets[] = {{FLEET, 0, 0.015}, {FLEET, 0, 0.06}, {FLEET, 7, 0.015}, {FLEET, 200, 0.01}, {8, 0, 0.01},
                  {8, 1, 0.01},      {4, 2, 0.003},    {2, 1, 0.01},      {2, 0, 0.01},       {1, 0, 0.01}};
    for (int i = 0; i < COUNT_OF(fleets); i++) {
        int flawed = 0;
        for (int trial = 0; trial < 200; trial++)
            flawed += misjudged(fleets[i].devices, fleets[i].slow, fleets[i].deviation) > 0;
        EXPECT(flawed <= 4, "fleet %d: %d of 200 surveys misjudged a device", i, flawed);
    }
}
