/* The tuned product is never less right than a plain one, on inputs that are hard for a split. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../../MM/problem.h"
#include "harness/generator.h"
#include "harness/job.h"
#include "harness/measure.h"
#include "platform/control.h"
#include "unit.h"

/* Entry `term` of a row of A (side 0) or of a column of B (side 1). */
typedef struct {
    int side;
    int64_t line, term, terms;
    double random; /* uniform in [-1, 1), with more bits than fp32 holds */
    double other;  /* likewise */
} Cell;

static double uniform(Cell cell) {
    return cell.random;
}

static double positive(Cell cell) {
    return fabs(cell.random);
}

static double gaussian(Cell cell) {
    return sqrt(-2 * log((1 - cell.random) / 2)) * cos(M_PI * cell.other);
}

static double constant(Cell cell) {
    return cell.side ? 0.1 : 0.7;
}

static double small_integers(Cell cell) {
    return round(100 * cell.random);
}

static double wide_integers_by_signs(Cell cell) {
    return cell.side ? copysign(1, cell.random) : round(30000 * cell.random);
}

static double nearly_a_power_of_two(Cell cell) {
    return cell.side ? copysign(0.9999, cell.random) : cell.random;
}

static double scaled_lines(Cell cell) {
    return cell.random * pow(10, (double)(cell.line % 25 - 12));
}

static double zero_lines(Cell cell) {
    return cell.line % 3 ? cell.random : 0;
}

/* A D and B / D: the largest entries of a row meet the least of a column. */
static double opposed_scales(Cell cell) {
    return cell.random * (cell.term % 2 == cell.side ? 1 : 0.03);
}

static double half_zeros(Cell cell) {
    return cell.side ? cell.random : fmax(cell.random, 0);
}

static double identity(Cell cell) {
    return cell.side ? cell.line == cell.term : cell.random;
}

static double whole_range(Cell cell) {
    return cell.random * pow(10, (double)(cell.term % 61 - 30) * (cell.side ? -1 : 1));
}

static double one_wide_row(Cell cell) {
    return cell.side == 0 && cell.line == 5 ? cell.random * pow(10, 10 * cell.other) : cell.random;
}

static double subnormals(Cell cell) {
    return cell.random * (cell.side ? 1e30 : 1e-40);
}

static double underflowing(Cell cell) {
    return cell.random * 1e-22;
}

static double nearly_overflowing(Cell cell) {
    return cell.random * (cell.side ? 1.0 / (double)cell.terms : 3e38);
}

static const char INT8[] = "int8", FP16[] = "3 x fp16 split", PLAIN[] = "plain fp32";

/* With the arithmetic that Hopper takes for the longest product. */
static const struct {
    const char *name;
    double (*entry)(Cell cell);
    const char *method;
} inputs[] = {
#define INPUT(entry, method)                                                                                 \
    { #entry, entry, method }
    INPUT(uniform, INT8),
    INPUT(positive, INT8),
    INPUT(gaussian, FP16),
    INPUT(constant, INT8),
    INPUT(small_integers, "split"),
    INPUT(wide_integers_by_signs, INT8),
    INPUT(nearly_a_power_of_two, INT8),
    INPUT(scaled_lines, "split"),
    INPUT(zero_lines, INT8),
    INPUT(opposed_scales, FP16),
    INPUT(half_zeros, FP16),
    INPUT(identity, PLAIN),
    INPUT(whole_range, PLAIN),
    INPUT(one_wide_row, PLAIN),
    INPUT(subnormals, PLAIN),
    INPUT(underflowing, PLAIN),
    INPUT(nearly_overflowing, PLAIN),
};

enum { LINES = 64 }; /* so that the error is taken over every entry */

static Job job_for(double (*entry)(Cell), int64_t terms, Precision precision, Operands *operands) {
    *operands = (Operands){malloc((size_t)terms * LINES * 8), malloc((size_t)terms * LINES * 8)};
    for (int64_t i = 0; i < 2 * LINES * terms; i++) {
        Cell cell = {(int)(i % 2),
                     i / 2 % LINES,
                     i / 2 / LINES,
                     terms,
                     (double)(draw(7, 0, (uint64_t)i) >> 11) * 0x1p-52 - 1,
                     (double)(draw(7, 1, (uint64_t)i) >> 11) * 0x1p-52 - 1};
        set_real(cell.side ? operands->b : operands->a,
                 cell.side ? cell.term * LINES + cell.line : cell.line * terms + cell.term,
                 precision == PRECISION_FP64, entry(cell));
    }
    return (Job){.benchmark = benchmark_named("mm", &(Error){0}),
                 .class_name = 'U',
                 .size = {LINES, LINES, terms},
                 .steps = 1,
                 .precision = precision,
                 .ranks = 1,
                 .input = operands};
}

typedef struct {
    double error;
    char method[160];
} Accuracy;

static Accuracy accuracy_of(const char *input, Job *job, Backend backend, const char *name,
                            const char *form) {
    Device device;
    Error error = {0};
    Settings settings = {0};
    Measurement measurement = {0};
    Workspace workspace = {.device = &device};
    const Variant *variant = variant_named(job->benchmark, backend, name, &error);
    if (device_open(&device, (DeviceChoice){(int)backend, DEVICE_ANY, 0}, &error) &&
        (!form || knob_set(variant->knobs, &settings, "form", form, &error)))
        measure(&workspace, job, variant, &settings, (Sampling){.samples = 1}, &measurement, &error);
    EXPECT(measurement.verdict.correct, "%s, K %ld, %s %s: %s%s", input, job->size[AXIS_K], name,
           measurement.method, error.text, measurement.verdict.why);
    Accuracy accuracy = {json_number_value(json_object_get(measurement.verdict.result, "error_rms")), ""};
    memcpy(accuracy.method, measurement.method, sizeof accuracy.method);
    measurement_release(&measurement);
    workspace_release(&workspace);
    return accuracy;
}

static Accuracy expect_as_right(int input, int64_t terms, Backend backend, const char *form) {
    Operands operands;
    const char *name = inputs[input].name;
    Job job = job_for(inputs[input].entry, terms, PRECISION_FP32, &operands);
    Accuracy plain = accuracy_of(name, &job, backend, "baseline", NULL);
    Accuracy tuned = accuracy_of(name, &job, backend, "tuned", form);
    EXPECT(tuned.error <= 1.05 * plain.error, "%s, K %ld, %s: error %g against the plain %g", name, terms,
           tuned.method, tuned.error, plain.error);
    free(operands.a);
    free(operands.b);
    return tuned;
}

TEST(mm_on_the_cpu_is_as_right_as_plain_fp32) {
    for (int input = 0; input < COUNT_OF(inputs); input++)
        expect_as_right(input, 700, BACKEND_CPU, NULL);
}

TEST(mm_split_is_as_right_as_plain_fp32) {
    if (skip_without_gpu())
        return;
    bool hopper = run_job("mm --backend cuda --set form=wgmma").error.code == EXIT_FINE;
    for (int input = 0; input < COUNT_OF(inputs); input++) {
        expect_as_right(input, 257, BACKEND_CUDA, "mma");
        expect_as_right(input, 1030, BACKEND_CUDA, "mma");
        if (!hopper)
            continue;
        expect_as_right(input, 257, BACKEND_CUDA, "wgmma");
        expect_as_right(input, 1030, BACKEND_CUDA, "wgmma");
        expect_as_right(input, 4100, BACKEND_CUDA, "wgmma");
        Accuracy longest = expect_as_right(input, 11000, BACKEND_CUDA, "wgmma");
        EXPECT(strstr(longest.method, inputs[input].method), "%s took %s", inputs[input].name,
               longest.method);
    }
}

static double fp64_subnormals(Cell cell) {
    return cell.random * (cell.side ? 1e-320 : 1e300);
}

static double fp64_nearly_overflowing(Cell cell) {
    return fabs(cell.random) * (cell.side ? 1.7e308 : 1.0 / (double)cell.terms);
}

TEST(mm_verifies_fp64_at_both_ends_of_its_range) {
    double (*const entries[])(Cell) = {fp64_subnormals, fp64_nearly_overflowing, whole_range};
    FOR_EACH_BACKEND(backend)
        for (int i = 0; i < COUNT_OF(entries); i++) {
            Operands operands;
            Job job = job_for(entries[i], 50, PRECISION_FP64, &operands);
            double error = accuracy_of("fp64", &job, backend, "tuned", NULL).error;
            EXPECT(error > 0.01 && error < 2, "input %d: error %g", i, error);
            free(operands.a);
            free(operands.b);
        }
}
