/* Starting a survey's members, watching them, and collecting what they printed. */
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "commands/processes.h"
#include "commands/survey.h"
#include "harness/progress.h"
#include "harness/text.h"
#include "platform/ranks.h"
#include "platform/topology.h"
#include "records/fields.h"
#include "records/store.h"
#include "records/survey_rows.h"

enum { WATCH_MICROSECONDS = 5000 };

typedef struct {
    Device device;
    int gpu;
    pid_t process; /* 0 once it has ended */
    int output;    /* a file in memory */
    off_t printed;
    double last_heard;
    Error fault;
} Member;

/* Ranks that see the same GPUs divide them, so that none is shared; a rank may be left with none. Without
 * GPUs each rank has one member, which takes the rank's cores or reports why it cannot. */
static int choose_members(DeviceChoice choice, Member members[MOST_GPUS]) {
    Short why;
    int visible = choice.backend == BACKEND_CPU ? 0 : gpu_count(&why, &(Error){0}), gpus = 0;
    uint64_t seen = 0;
    for (int index = 0; index < visible; index++) {
        if (choice.index != DEVICE_ANY && choice.index != index)
            continue;
        members[gpus] = (Member){.device = {.backend = BACKEND_CUDA}, .gpu = index};
        gpu_describe(&members[gpus].device, index, &(Error){0});
        seen = text_digest(seen, members[gpus++].device.uuid);
    }
    Peers peers = ranks_on_node(hex_text(seen).text);
    if (gpus == 0) {
        members[0] = (Member){.device = {.backend = BACKEND_CPU}, .gpu = DEVICE_ANY};
        return 1;
    }
    Part mine = part_of(gpus, peers.count, peers.index);
    memmove(members, members + mine.offset, (size_t)mine.extent * sizeof *members);
    return (int)mine.extent;
}

/* For free(). Its first entry is `role`. A member is no rank, so it must not see the signs of a launcher. */
static char **member_environment(char *role, Error *error) {
    int count = 0, kept = 0;
    while (environ[count])
        count++;
    char **environment = host_allocate((count + 2) * (int64_t)sizeof *environment, "an environment", error);
    if (!environment)
        return NULL;
    environment[kept++] = role;
    for (int i = 0; i < count; i++)
        if (!ranks_is_sign_of_launcher(environ[i]))
            environment[kept++] = environ[i];
    return environment;
}

static void start_member(Member *member, char **words) {
    Short role;
    snprintf(role.text, sizeof role.text, SURVEY_MEMBER "=%d", member->gpu);
    char **environment = member_environment(role.text, &member->fault);
    member->output = memfd_create("survey", MFD_CLOEXEC);
    member->last_heard = wall_seconds();
    int cause = member->output < 0 ? errno : 0;
    if (environment && member->output >= 0) {
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, member->output, STDOUT_FILENO);
        cause = posix_spawn(&member->process, "/proc/self/exe", &actions, NULL, words, environment);
        posix_spawn_file_actions_destroy(&actions);
    }
    if (cause != 0) {
        member->process = 0;
        error_set(&member->fault, EXIT_CANNOT_RUN, "cannot start a process: %s", strerror(cause));
    }
    free((void *)environment);
}

/* Returns whether it is still at work. One that hangs is not waited for, since a bad driver may never let go.
 */
static bool watch_member(Member *member, double timeout) {
    if (!member->process)
        return false;
    struct stat output;
    if (fstat(member->output, &output) == 0 && output.st_size > member->printed) {
        member->printed = output.st_size;
        member->last_heard = wall_seconds();
    }
    int status = 0;
    if (waitpid(member->process, &status, WNOHANG) == 0) {
        if (wall_seconds() - member->last_heard < timeout)
            return true;
        kill(member->process, SIGKILL);
        error_set(&member->fault, EXIT_CANNOT_RUN, "no result within %g s (--timeout)", timeout);
    } else if (WIFSIGNALED(status)) {
        error_set(&member->fault, EXIT_CANNOT_RUN, "its process died: %s", strsignal(WTERMSIG(status)));
    } else if (WEXITSTATUS(status) != 0) {
        error_set(&member->fault, EXIT_CANNOT_RUN, "its process ended with exit code %d",
                  WEXITSTATUS(status));
    }
    member->process = 0;
    return false;
}

static void await_members(const Survey *survey, Member *members, int count) {
    double started = wall_seconds();
    for (bool busy = true; busy; usleep(WATCH_MICROSECONDS)) {
        busy = false;
        for (int i = 0; i < count; i++)
            busy |= watch_member(&members[i], survey->timeout);
        progress_show("surveying", started, survey->duration > 0 ? started + survey->duration : 0);
    }
    progress_clear();
}

/* ---- Collecting ---- */

typedef struct {
    const Request *request;
    json_t *rows[MAX_BENCHMARKS];
    int next; /* the benchmark after that of the latest record */
} Collection;

static void collect(json_t *record, void *context) {
    Collection *collection = context;
    int count = collection->request->benchmark_count;
    for (int i = 0; i < count; i++)
        if (field_is(record, "benchmark", collection->request->benchmarks[i]->name)) {
            survey_row_add(&collection->rows[i], record);
            collection->next = (i + 1) % count;
        }
}

/* A member's end is laid to the job that it was running and to those that it never began. */
static void collect_fault(Collection *collection, const Member *member, Error *error) {
    const Request *request = collection->request;
    int running = collection->next;
    for (int i = 0; i < request->benchmark_count; i++) {
        const json_t *row = collection->rows[i];
        if (row && (i != running || field_is(row, "verification", "failed")))
            continue;
        json_t *record = survey_unmeasured(request, &member->device, request->benchmarks[i], &member->fault);
        survey_row_add(&collection->rows[i], record);
        if (request->record_path && !failed(error))
            records_append(request->record_path, record, error);
        json_decref(record);
    }
}

static void write_rows(const Survey *survey, Member *member, FILE *rows, Error *error) {
    Collection collection = {.request = &survey->request};
    if (member->output >= 0) {
        Short path;
        snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", member->output);
        records_visit((char *[]){path.text}, 1, collect, &collection, &member->fault);
        close(member->output);
    }
    if (failed(&member->fault))
        collect_fault(&collection, member, error);
    for (int i = 0; i < survey->request.benchmark_count; i++) {
        if (!collection.rows[i])
            continue;
        survey_row_finish(collection.rows[i], ranks_index());
        json_dumpf(collection.rows[i], rows, RECORD_FORMAT);
        fputc('\n', rows);
        json_decref(collection.rows[i]);
    }
}

void survey_devices(const Survey *survey, FILE *rows, Error *error) {
    Member *members = host_allocate(MOST_GPUS * sizeof *members, "a survey", error);
    char **words = process_words(survey->arguments, error);
    if (members && words && topology_get(error)) {
        int count = choose_members(survey->request.device, members);
        topology_unpin();
        for (int i = 0; i < count; i++)
            start_member(&members[i], words);
        await_members(survey, members, count);
        for (int i = 0; i < count; i++)
            write_rows(survey, &members[i], rows, error);
    }
    process_words_free(words);
    free(members);
}
