/* Deciding, from one time for each process, whether something got slower. Times enter as logarithms, so that
 * a difference is a ratio. */
#pragma once

#include "platform/portable.h"

#define DEFAULT_THRESHOLD 0.03
#define FALSE_ALARM_RATE 0.005 /* of a whole comparison, history or survey */
#define CONFIDENCE 0.95        /* of one row's interval */

#define LEAST_NOISE 0.002 /* rounded times can agree exactly, but processes never do */

enum { MOST_MORE_PROCESSES = 1000 };

/* The chance that Student's t with `freedom` degrees of freedom exceeds `t`, and the reverse. */
double student_tail(double t, double freedom);
double student_bound(double tail, double freedom);

typedef struct {
    int count, kept; /* processes, and those left after trimming */
    double centre;   /* their mean; NaN if there are none */
    double variance; /* of the centre, times `count` */
} Estimate;

/* Sorts `logs`. From 8 processes on, the fastest and the slowest fifth are trimmed. */
Estimate estimate_of(double *logs, int count);

typedef struct {
    double threshold; /* the least effect: 0.03 is 3% more time */
    double alarm;     /* the chance of a false "slower" that one row may take */
} Rule;

/* Shares FALSE_ALARM_RATE among the rows. Where growing data is judged again and again, `look` counts the
 * judgements from 1 and their shares add up to the whole; otherwise it is 0. */
Rule rule_for(double threshold, int64_t rows, int64_t look);

typedef enum { CHANGE_SLOWER, CHANGE_FASTER, CHANGE_SAME, CHANGE_INCONCLUSIVE } Change;

typedef struct {
    Change change;
    double ratio, low, high; /* new time over old; the interval is NaN unless each side has two processes */
    double chance;           /* of so large a difference, in this direction, between equal sides */
} Judgement;

Judgement judge(Estimate old, Estimate new, Rule rule);

/* About how many processes a side would decide an inconclusive row, whether its ratio stays or, where the
 * interval allows that, turns out to be 1. */
int processes_to_decide(Estimate old, Estimate new, Rule rule);
