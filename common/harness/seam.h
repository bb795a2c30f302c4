/* The seam: all that a benchmark and the harness know of each other.
 *
 * A benchmark and its variants are tables. The harness owns the buffers and the clock: it plans, generates
 * the input, poisons the output, runs, and verifies, in the same way for every variant. */
#pragma once

#include <stdio.h>

#include "harness/knobs.h"
#include "platform/isa.h"
#include "platform/launch.h"

BEGIN_C

typedef struct Benchmark Benchmark;
typedef struct Variant Variant;

/* ---- A job: what is to be computed ---- */

typedef enum { PRECISION_NONE, PRECISION_FP32, PRECISION_FP64 } Precision;

typedef struct {
    char name; /* 'S', 'W', 'A'...; 'U' for any other job */
    int64_t size[3];
    int64_t steps; /* for a problem without steps, the number of products or passes */
    double dt;
} Class;

typedef struct {
    const Benchmark *benchmark;
    char class_name;
    int64_t size[3]; /* axes beyond the benchmark's are 1; the product is 2^50 at most */
    int64_t steps;
    double dt;
    Precision precision;
    int rank, ranks; /* this process computes part `rank` of `ranks` */

    void *input;     /* the user's data as load() left it; NULL for generated input */
    uint64_t digest; /* of that data: see digest_bytes() */

    int64_t capacity; /* what capacity_needed() last asked for; 0 before it has */
    void *expected;   /* verify() may keep one malloc'ed reference here; it goes when the job changes */
} Job;

typedef struct {
    const char *bytes;
    int64_t length;
} Bytes;

/* The user's own data, as named on the command line. */
typedef struct {
    const char *const *files; /* --input; "-" is standard input */
    int file_count;
    const Bytes *patterns; /* --pattern and the contents of --pattern-file, in order */
    int pattern_count;
    bool size_given;      /* --size is in the job already, and load() must honour or refuse it */
    int64_t memory_bytes; /* free on the device: refuse input that cannot fit before reading it all */
} Sources;

/* ---- A plan: how one variant will compute it ---- */

enum { MAX_BUFFERS = 8, MAX_LAUNCHES = 16, BUFFER_SLACK = 256 };

typedef enum {
    BUFFER_INPUT, /* generated once; run() leaves it as it is */
    BUFFER_STATE, /* input that run() turns into output in place; generated again for each sample */
    BUFFER_OUTPUT /* filled with 0xff bytes, which are NaN, before a verified run; so is the scratch */
} BufferRole;

/* BUFFER_SLACK more bytes may be read past the end of each buffer, so a last vector load needs no guard. */
typedef struct {
    BufferRole role;
    int64_t bytes;
} Buffer;

/* Where element (i, j, k, l) lies, for a problem that leaves the layout to the variant. In elements. */
typedef struct {
    int64_t origin, stride[4], length;
} Layout;

typedef enum { PIPE_NONE, PIPE_FP32, PIPE_FP64, PIPE_TENSOR_FP16, PIPE_TENSOR_FP64, PIPE_LOGIC } Pipe;

/* The least traffic and work of a whole job, from which its share of the hardware's limit follows. */
typedef struct {
    double bytes_read, bytes_written;
    double work; /* floating-point operations, or three-input logic operations on 32 bits */
    Pipe pipe;
} Demand;

typedef struct {
    const Job *job;
    const Device *device;
    const Variant *variant;
    Error *error;
    Settings asked, used;

    /* Set by the variant */
    Layout layout;
    Isa isa; /* starts as the best; the run's span kernels use it too */
    Launch launches[MAX_LAUNCHES];
    int launch_count;
    int64_t scratch_bytes;
    bool graph;         /* run() only queues work, so it is captured once and replayed as a CUDA graph */
    Demand demand;      /* starts as the benchmark's */
    int64_t detail[64]; /* whatever else plan() hands to run(): see PLAN_DETAIL */

    /* Set by the benchmark */
    Buffer buffers[MAX_BUFFERS];
} Plan;

#define PLAN_DETAIL(Type, plan)                                                                              \
    ((void)sizeof(char[sizeof(Type) <= sizeof((plan)->detail) ? 1 : -1]), (Type *)(plan)->detail)

/* The user's value of a knob, or else `preset`. Either goes on record. A knob that the user set and the
 * plan never read is refused, so read only those that take effect. */
int64_t plan_number(Plan *plan, const char *knob, int64_t preset);
Shape plan_shape(Plan *plan, const char *knob, Shape preset);
int plan_choice(Plan *plan, const char *knob, int preset_index);

/* Whether the user set a knob. Asking does not count as reading it. */
bool plan_is_given(const Plan *plan, const char *knob);

/* Reads ISA_KNOB into plan->isa, and sets the plan's error if the processor lacks the chosen set. */
void plan_isa(Plan *plan);
#define ISA_KNOB                                                                                             \
    { "isa", KNOB_CHOICE, ISA_NAMES, "isa", "instruction set" }

/* Adds a launch, which the harness checks against the device, and returns its index. */
int plan_launch(Plan *plan, Launch launch);

/* Reserves scratch memory, aligned to 256 bytes, and returns its offset in Run.scratch. */
int64_t plan_scratch(Plan *plan, int64_t bytes);

/* ---- A run: a plan with its memory ---- */

typedef struct {
    Job *job;
    const Device *device;
    const Plan *plan;
    void *buffers[MAX_BUFFERS];
    char *scratch;
    struct Sections *sections;
    Error *error;
} Run;

/* device_launch(), device_cover() and device_span() for a run. They do nothing once it has failed. */
void run_launch(Run *run, int launch, const void *args);
void run_cover(Run *run, int launch, const void *args, Shape origin, Shape extent);
void run_span(Run *run, const Kernel *kernel, const void *args, int64_t tasks);

/* `bytes` of zeroed device memory, in which span kernels can merge their results; NULL once the run has
 * failed. run_collect() copies it to `host` and frees it. */
void *run_totals(Run *run, int64_t bytes);
void run_collect(Run *run, void *host, void *totals, int64_t bytes);

/* Starts the named phase and ends the one before, for the section timers and NVTX. `name` is a literal. */
void run_phase(Run *run, const char *name);

typedef struct {
    bool correct;
    char against[160];     /* "the reference values", "a plain computation" */
    char why[256];         /* what was wrong */
    char preface[2048];    /* lines that stand before NPB's block, such as SP's norms */
    char remark[160];      /* a figure for the report's own lines, such as MM's error */
    struct json_t *result; /* the record's `result`; the harness releases it */
} Verdict;

/* ---- The tables ---- */

struct Variant {
    const char *name;
    Backend backend;
    const char *summary;
    const Knob *knobs; /* may be NULL */

    /* Turns the job and the knobs into launches and scratch. Where it cannot, it sets the plan's error:
     * EXIT_USAGE for knobs that make no sense, EXIT_CANNOT_RUN for what this machine lacks. It allocates
     * nothing, and fewer steps never need more memory. */
    void (*plan)(Plan *plan);

    /* One whole job, on the clock. */
    void (*run)(Run *run);

    /* Optional, after a run and off the clock: the arithmetic or library kernel that ran. */
    const char *(*method)(Run *run);
};

/* Defines `variant`_cpu and `variant`_cuda from the other fields, for a variant of portable kernels. */
#define ON_BOTH_BACKENDS(variant, ...)                                                                       \
    const Variant variant##_cpu = {.backend = BACKEND_CPU, __VA_ARGS__};                                     \
    const Variant variant##_cuda = {.backend = BACKEND_CUDA, __VA_ARGS__}

struct Benchmark {
    const char *name;  /* "sp" */
    const char *title; /* "SP" */
    const char *summary;
    const char *operation_type; /* NPB's line: "floating point" */
    const char *rate_unit;      /* the natural rate is operations a second over `rate_scale` */
    double rate_scale;

    const Class *classes; /* S first; ends with a zeroed one */
    int axes;
    int64_t least_size; /* of an axis */
    bool has_steps, has_dt, has_precision, has_patterns;
    const Variant *const *variants; /* ends with NULL */

    /* Of the whole job. Zero or less where the problem defines no rate. */
    double (*operations)(const Job *job);
    Demand (*demand)(const Job *job);

    /* Fills in plan->buffers for this rank, after the variant has planned; may refuse as a plan does. */
    void (*buffers)(Plan *plan);

    /* Writes the input and state buffers, from the generator or from job->input. */
    void (*generate)(Run *run);

    /* Judges the output. It sets run->error only if it could not judge. All ranks reach one verdict. */
    void (*verify)(Run *run, Verdict *verdict);

    /* Optional, after a run: 0 if the output fitted, or else the job->capacity to run again with. */
    int64_t (*capacity_needed)(Run *run);

    /* Optional: the user's own data. load() sets the job's size, and its input and digest unless the file
     * holds only parameters. --steps and --dt are applied afterwards. */
    int most_files;
    const char *implicit_file; /* read from the working directory, if it is there */
    bool (*load)(Job *job, const Sources *sources, Error *error);
    void (*unload)(void *input);

    /* Optional: writes verified output to `file`, which becomes `path` only if all goes well.
     * can_save(), if there is one, refuses a path before the job runs. */
    bool (*can_save)(const char *path, Error *error);
    void (*save)(Run *run, const char *path, FILE *file);
};

/* Continues a digest, which starts as 0, over more bytes. Threaded, and the same for any thread count. */
uint64_t digest_bytes(uint64_t digest, const void *bytes, int64_t length);

/* 64 bits that differ from call to call and process to process. */
uint64_t fresh_seed(void);

END_C
