/* The runner of the tests in C. usage: unit [FILTER] */
#include "unit.h"

#include <ftw.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "commands/command.h"
#include "harness/generator.h"
#include "platform/control.h"

extern const Command run_command;

static struct {
    char label[160];
    void (*test)(void);
} tests[1024];
static int test_count, failures;
static bool skipped;
static uint64_t draws;
static json_t *kept; /* what must last until the test ends */
static char folder[] = "/tmp/gridmark-test-XXXXXX";

void unit_register(const char *file, const char *name, void (*test)(void)) {
    const char *base = strrchr(file, '/') + 1;
    snprintf(tests[test_count].label, sizeof tests->label, "unit/%.*s:%s", (int)strcspn(base, "."), base,
             name);
    tests[test_count++].test = test;
}

void unit_fail(const char *file, int line, const char *format, ...) {
    if (++failures > 10)
        return;
    va_list values;
    va_start(values, format);
    printf("      %s:%d: ", file, line);
    vprintf(format, values);
    putchar('\n');
    va_end(values);
}

bool have_backend(Backend backend) {
    static int gpus = -1;
    Error error = {0};
    if (backend == BACKEND_CUDA && gpus < 0)
        gpus = gpu_count(&(Short){""}, &error);
    EXPECT(!failed(&error), "%s", error.text);
    return backend == BACKEND_CPU || gpus > 0;
}

bool skip_without_gpu(void) {
    return skipped = !have_backend(BACKEND_CUDA);
}

int64_t random_between(int64_t least, int64_t most) {
    return least + (int64_t)(draw(1, 0, draws++) % (uint64_t)(most - least + 1));
}

const char *temporary_file(const char *name, const void *bytes, int64_t length) {
    json_t *path = json_sprintf("%s/%s", folder, name);
    json_array_append_new(kept, path);
    FILE *file = fopen(json_string_value(path), "wbe");
    bool written = file && (length == 0 || fwrite(bytes, (size_t)length, 1, file) == 1);
    EXPECT(file && fclose(file) == 0 && written, "cannot write %s", name);
    return json_string_value(path);
}

/* Runs the command with standard output in memory, and returns the last record printed. */
static json_t *invoke(int count, char **words, Error *error) {
    fflush(stdout);
    int terminal = dup(STDOUT_FILENO), captured = memfd_create("output", 0);
    dup2(captured, STDOUT_FILENO);
    command_invoke(&run_command, count, words, error);
    fflush(stdout);
    dup2(terminal, STDOUT_FILENO);
    close(terminal);
    FILE *file = fdopen(captured, "r");
    rewind(file);
    json_t *last = NULL;
    for (json_t *record; (record = json_loadf(file, JSON_DISABLE_EOF_CHECK, NULL)); last = record)
        json_array_append_new(kept, record);
    fclose(file);
    return last;
}

Outcome run_job(const char *format, ...) {
    Outcome outcome = {0};
    va_list values;
    va_start(values, format);
    vsnprintf(outcome.command, sizeof outcome.command, format, values);
    va_end(values);
    char line[sizeof outcome.command], *words[256] = {"run", "--samples", "1", "--json"}, *rest;
    int count = 4;
    memcpy(line, outcome.command, sizeof line);
    for (char *word = strtok_r(line, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        words[count++] = word;
    outcome.record = invoke(count, words, &outcome.error);
    return outcome;
}

json_t *expect_verified(const char *file, int line, Outcome outcome) {
    const char *verification = json_string_value(json_object_get(outcome.record, "verification"));
    if (failed(&outcome.error) || !verification || strcmp(verification, "successful") != 0)
        unit_fail(file, line, "run %s: exit %d, %s", outcome.command, outcome.error.code, outcome.error.text);
    return outcome.record;
}

void expect_refused(const char *file, int line, ExitCode code, const char *words, Outcome outcome) {
    if (outcome.error.code != code || !strstr(outcome.error.text, words))
        unit_fail(file, line, "run %s: expected exit %d with '%s', got %d with '%s'", outcome.command, code,
                  words, outcome.error.code, outcome.error.text);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

/* A failed test is a line of output. The exit status says only that the runner itself came to its end. */
int main(int argc, char **argv) {
    if (!mkdtemp(folder))
        return EXIT_FAILURE;
    for (int i = 0; i < test_count; i++) {
        if (argc > 1 && !strstr(tests[i].label, argv[1]))
            continue;
        double start = wall_seconds();
        failures = 0;
        skipped = false;
        draws = 0;
        kept = json_array();
        tests[i].test();
        json_decref(kept);
        printf("%-5s %s%s",
               failures  ? "FAIL"
               : skipped ? "skip"
                         : "ok",
               tests[i].label, skipped ? ": no GPU" : "");
        printf(wall_seconds() - start > 2 ? " (%.0f s)\n" : "\n", wall_seconds() - start);
        fflush(stdout);
    }
    return nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
