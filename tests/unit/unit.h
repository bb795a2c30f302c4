/* Tests in C. They share one process, so a GPU is set up once for all of them. */
#pragma once

#include <jansson.h>

#include "harness/seam.h"

void unit_register(const char *file, const char *name, void (*test)(void));
void unit_fail(const char *file, int line, const char *format, ...) PRINTF_LIKE(3, 4);

#define TEST(name)                                                                                           \
    static void name(void);                                                                                  \
    __attribute__((constructor)) static void register_##name(void) {                                         \
        unit_register(__FILE__, #name, name);                                                                \
    }                                                                                                        \
    static void name(void)

/* Marks the test as failed, with a printf message, and goes on. */
#define EXPECT(condition, ...) ((condition) ? (void)0 : unit_fail(__FILE__, __LINE__, __VA_ARGS__))

/* Whether jobs can run on a back end. */
bool have_backend(Backend backend);

/* For a test that needs a GPU: `if (skip_without_gpu()) return;` */
bool skip_without_gpu(void);

#define FOR_EACH_BACKEND(backend)                                                                            \
    for (Backend backend = 0; (backend) < BACKEND_COUNT && have_backend(backend); (backend)++)

/* A seeded number from `least` to `most`; each test starts the same sequence afresh. */
int64_t random_between(int64_t least, int64_t most);

/* Writes a file in a folder that is removed at the end, and returns its path. */
const char *temporary_file(const char *name, const void *bytes, int64_t length);

typedef struct {
    char command[1024];
    Error error;
    json_t *record; /* the last one printed, or NULL; it lasts until the test ends */
} Outcome;

/* Runs `gridmark run --samples 1 --json` in this process, with more blank-separated arguments. */
Outcome run_job(const char *format, ...) PRINTF_LIKE(1, 2);

/* Expects such a job to verify, and gives its record. */
#define EXPECT_VERIFIED(...) expect_verified(__FILE__, __LINE__, run_job(__VA_ARGS__))
json_t *expect_verified(const char *file, int line, Outcome outcome);

/* Expects it to end with `code` and a message that contains `words`. */
#define EXPECT_REFUSED(code, words, ...) expect_refused(__FILE__, __LINE__, code, words, run_job(__VA_ARGS__))
void expect_refused(const char *file, int line, ExitCode code, const char *words, Outcome outcome);
