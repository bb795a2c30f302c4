/* The benchmarks, and turning what a user asked for into a job. */
#pragma once

#include "harness/seam.h"

enum { MAX_BENCHMARKS = 16 };

/* Ends with NULL. */
extern const Benchmark *const benchmarks[];

/* These two give NULL after an error that lists the valid names. Case does not matter. */
const Benchmark *benchmark_named(const char *name, Error *error);
const Variant *variant_named(const Benchmark *benchmark, Backend backend, const char *name, Error *error);

/* knob_set(), with the variant named in the error. */
bool variant_set_knob(const Benchmark *benchmark, const Variant *variant, Settings *settings,
                      const char *name, const char *text, Error *error);

/* Zero or NULL stands for what was not asked. */
typedef struct {
    const char *class_name, *size;
    int64_t steps;
    double dt;
    Precision precision;
    Sources sources;
} JobSpec;

/* The job as far as it is known without reading any file. It needs no closing. */
bool job_outline(Job *job, const Benchmark *benchmark, const JobSpec *spec, Error *error);

/* The whole job, with the user's input loaded. Close it in either case. */
bool job_open(Job *job, const Benchmark *benchmark, const JobSpec *spec, const Device *device, Error *error);
void job_close(Job *job);

/* About 1/share of a job: fewer steps, or else a shorter first axis; the same job if it cannot shrink.
 * It borrows the user's input, so only its `expected` needs freeing. */
Job job_shortened(const Job *job, int64_t share);

bool job_same_work(const Job *a, const Job *b);

extern const char *const precision_names[];
