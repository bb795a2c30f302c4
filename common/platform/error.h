/* Errors are values that travel up to the command, which prints one line and exits with the code. */
#pragma once

#include "platform/portable.h"

BEGIN_C

typedef enum {
    EXIT_FINE = 0,
    EXIT_REGRESSION = 1, /* or an outlier */
    EXIT_USAGE = 2,      /* bad usage or input */
    EXIT_WRONG = 3,      /* a wrong answer */
    EXIT_CANNOT_RUN = 4, /* memory, device, library */
    EXIT_UNDECIDED = 5   /* too little data */
} ExitCode;

typedef struct {
    ExitCode code;
    char text[1024];
} Error;

/* Keeps the first failure only, since later ones follow from it. */
void error_set(Error *error, ExitCode code, const char *format, ...) PRINTF_LIKE(3, 4);

/* Sets the error and yields false, for `return fail(...)`. A macro, so that analysers see the false. */
#define fail(...) (error_set(__VA_ARGS__), failure())

static inline bool failure(void) {
    return false;
}

static inline bool failed(const Error *error) {
    return error->code != EXIT_FINE;
}

/* One line on standard error about something that does not stop the command. */
void notice(const char *format, ...) PRINTF_LIKE(1, 2);

/* Short text by value, for use as a printf argument. */
typedef struct {
    char text[64];
} Short;

Short bytes_text(int64_t bytes); /* "1.25 GB" */

END_C
