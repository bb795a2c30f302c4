/* Record files under many writers, and NPB logs written from random results and read back. */
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/text.h"
#include "records/fields.h"
#include "records/store.h"
#include "unit.h"

enum { WRITERS = 8, RECORDS_EACH = 40, LONGEST_LABEL = 20000 };

static bool write_records(const char *path, int writer) {
    static char label[LONGEST_LABEL];
    memset(label, 'a' + writer, sizeof label);
    Error error = {0};
    for (int i = 0; i < RECORDS_EACH; i++) {
        json_t *record =
            json_pack("{si ss ss ss s[i] si ss ss ss ss#}", "schema", 1, "run", "r", "benchmark", "sp",
                      "class", "U", "size", writer, "steps", i, "backend", "cpu", "variant", "tuned",
                      "verification", "skipped", "label", label, (int)random_between(1, LONGEST_LABEL));
        records_append(path, record, &error);
        json_decref(record);
    }
    return !failed(&error);
}

TEST(many_processes_append_whole_lines) {
    const char *path = temporary_file("shared.jsonl", "", 0);
    pid_t writers[WRITERS];
    for (int writer = 0; writer < WRITERS; writer++)
        if ((writers[writer] = fork()) == 0)
            _exit(!write_records(path, writer));
    for (int writer = 0, status = 1; writer < WRITERS; writer++)
        EXPECT(waitpid(writers[writer], &status, 0) > 0 && status == 0, "writer %d failed", writer);

    Error error = {0};
    json_t *records = json_array();
    EXPECT(records_read(path, records, &error), "%s", error.text);
    EXPECT((int)json_array_size(records) == WRITERS * RECORDS_EACH, "%zu records", json_array_size(records));
    json_decref(records);
}

TEST(only_the_start_of_a_record_counts_as_cut_off) {
    const char *whole =
        "{\"a\":[true,null,-1.5e-3],\"b\":{\"c\":\"}\\\"\\u0007\xf0\x9f\x98\x80\"},\"d\":false}";
    for (size_t length = 1; length <= strlen(whole); length++)
        EXPECT(is_cut_off(whole, length) == (length < strlen(whole)), "wrong after %zu bytes", length);
    static const char *const damaged[] = {"{\"a\":1,}", "{\"a\":1}\r{", "{\"a\":NaN,\"b\":2", "[1,"};
    for (int i = 0; i < COUNT_OF(damaged); i++)
        EXPECT(!is_cut_off(damaged[i], strlen(damaged[i])), "%s was taken for cut off", damaged[i]);
}

enum { LOGGED_RUNS = 200 };

typedef struct {
    int64_t side, steps, hundredths, processes;
    bool verified;
} Logged;

static void write_run(FILE *log, Logged run) {
    static const char *const margins[] = {"", "0: ", "[1,0]<stdout>:", "2026-03-01T10:00:00.0Z "};
    const char *margin = margins[random_between(0, 3)], *end = random_between(0, 1) ? "\r\n" : "\n";
    char lines[][80] = {"SP Benchmark Completed.", "Class           = B", "", "", "", "", "", ""};
    append(lines[2], 80, "Size            = %4dx%4dx%4d", (int)run.side, (int)run.side, (int)run.side + 1);
    append(lines[3], 80, "Iterations      = %24d", (int)run.steps);
    append(lines[4], 80, "Time in seconds = %24.2f", (double)run.hundredths / 100);
    append(lines[5], 80, "Total processes = %24d", (int)run.processes);
    append(lines[6], 80, "Mop/s total     = %24.2f", (double)run.hundredths / 4);
    append(lines[7], 80, "Verification    = %24s", run.verified ? "SUCCESSFUL" : "UNSUCCESSFUL");
    for (int i = 0; i < COUNT_OF(lines); i++) {
        if (random_between(0, 5) == 0)
            fprintf(log, "rank 3: Buffer Size = 12 \xff%s", end);
        fprintf(log, "%s %s%s", margin, lines[i], end);
    }
}

static bool agrees(const json_t *record, Logged run) {
    double seconds = (double)run.hundredths / 100, mops = (double)run.hundredths / 4;
    return json_integer_value(json_array_get(field(record, "size"), 2)) == run.side + 1 &&
           json_integer_value(field(record, "steps")) == run.steps &&
           json_integer_value(field(record, "ranks")) == run.processes &&
           (run.verified ? verified_seconds(record) == seconds && verified_mops(record) == mops
                         : field_is(record, "verification", "failed") && !field(record, "mops"));
}

TEST(npb_logs_round_trip) {
    Logged runs[LOGGED_RUNS];
    char *text = NULL;
    size_t length = 0;
    FILE *log = open_memstream(&text, &length);
    for (int i = 0; i < LOGGED_RUNS; i++) {
        runs[i] = (Logged){random_between(5, 2560), random_between(0, 500), random_between(1, 999999),
                           random_between(1, 4096), random_between(0, 4) > 0};
        write_run(log, runs[i]);
    }
    fclose(log);

    Error error = {0};
    json_t *records = json_array();
    EXPECT(records_read(temporary_file("job.out", text, (int64_t)length), records, &error), "%s", error.text);
    EXPECT(json_array_size(records) == LOGGED_RUNS, "%zu records", json_array_size(records));
    for (size_t i = 0; i < json_array_size(records) && i < LOGGED_RUNS; i++)
        EXPECT(agrees(json_array_get(records, i), runs[i]), "run %zu came back otherwise", i);
    json_decref(records);
    free(text);
}
