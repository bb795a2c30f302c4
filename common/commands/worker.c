/* The parent's side of a worker, and the loop that the worker runs. */
#include "commands/worker.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "commands/bench.h"
#include "harness/progress.h"
#include "harness/text.h"
#include "platform/ranks.h"
#include "records/fields.h"
#include "records/record.h"

/* Both processes run the same image, so pointers to its tables mean the same in each. */
typedef struct {
    Point point;
    bool measure;
} Order;

/* A record follows as one line, unless there is an error. */
typedef struct {
    Error error;
    Device device;
    bool last; /* the device is lost, and the worker ends */
} Reply;

JobSpec point_spec(const Point *point, const Request *request) {
    JobSpec spec = request->spec;
    spec.class_name = *point->class_name.text ? point->class_name.text : NULL;
    spec.size = *point->size.text ? point->size.text : NULL;
    spec.precision = point->precision;
    return spec;
}

static volatile sig_atomic_t interruption, current_worker;

static void on_interruption(int number) {
    interruption = number;
    if (current_worker)
        kill(current_worker, SIGKILL);
}

bool interrupted(void) {
    return interruption != 0;
}

static void send_reply(FILE *replies, const Reply *reply, json_t *record) {
    fwrite(reply, sizeof *reply, 1, replies);
    if (record) {
        json_dumpf(record, replies, JSON_COMPACT);
        fputc('\n', replies);
    }
    fflush(replies);
    json_decref(record);
}

static void serve(const Worker *worker, FILE *orders, FILE *replies) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_DFL);
    signal(SIGALRM, SIG_DFL);
    progress_silence();
    Reply reply = {0};
    device_open(&reply.device, worker->request->device, &reply.error);
    send_reply(replies, &reply, NULL);
    Bench bench = {.request = worker->request, .kind = worker->kind, .device = &reply.device};
    for (Order order; !failed(&reply.error) && !reply.last && fread(&order, sizeof order, 1, orders) == 1;) {
        json_t *record = bench_describe(&bench, &order.point, &reply.error);
        if (record && order.measure)
            reply.last = !bench_measure(&bench, &order.point, record);
        send_reply(replies, &reply, record);
    }
    _exit(EXIT_SUCCESS);
}

/* Returns the worker's wait status. */
static int stop(Worker *worker) {
    int status = 0;
    if (!worker->process)
        return status;
    fclose(worker->orders);
    fclose(worker->replies);
    current_worker = 0;
    waitpid(worker->process, &status, 0);
    worker->process = 0;
    return status;
}

static bool fork_worker(Worker *worker, Error *error) {
    int orders[2], replies[2];
    fflush(NULL);
    if (pipe(orders) != 0 || pipe(replies) != 0 || (worker->process = fork()) < 0) {
        worker->process = 0;
        return fail(error, EXIT_CANNOT_RUN, "cannot start a worker process: %s", strerror(errno));
    }
    bool child = worker->process == 0;
    close(orders[child]);
    close(replies[!child]);
    if (child)
        serve(worker, fdopen(orders[0], "r"), fdopen(replies[1], "w"));
    current_worker = worker->process;
    worker->orders = fdopen(orders[1], "w");
    worker->replies = fdopen(replies[0], "r");
    Reply hello;
    if (fread(&hello, sizeof hello, 1, worker->replies) != 1)
        return !interrupted() &&
               fail(error, EXIT_CANNOT_RUN, "the worker process died while opening the device");
    worker->device = hello.device;
    return !failed(&hello.error) || fail(error, hello.error.code, "%s", hello.error.text);
}

bool worker_start(Worker *worker, const Request *request, const char *kind, Error *error) {
    *worker = (Worker){.request = request, .kind = kind};
    if (ranks_count() > 1)
        return fail(error, EXIT_USAGE, "%s runs in one process, not under several ranks", kind);
    struct sigaction action = {.sa_handler = on_interruption, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    signal(SIGPIPE, SIG_IGN);
    return request_can_reread(request, error) && fork_worker(worker, error);
}

void worker_finish(Worker *worker) {
    stop(worker);
    if (interrupted()) {
        fflush(NULL);
        signal(interruption, SIG_DFL);
        raise(interruption);
    }
}

/* NULL with no error if the worker died. */
static json_t *ask(Worker *worker, const Point *point, bool measure, Error *error) {
    if (interrupted() || failed(error) || (!worker->process && !fork_worker(worker, error)))
        return NULL;
    Reply reply;
    fwrite(&(Order){*point, measure}, sizeof(Order), 1, worker->orders);
    fflush(worker->orders);
    if (fread(&reply, sizeof reply, 1, worker->replies) != 1)
        return NULL;
    if (failed(&reply.error)) {
        *error = reply.error;
        return NULL;
    }
    json_t *record = json_loadf(worker->replies, JSON_DISABLE_EOF_CHECK, NULL);
    fgetc(worker->replies);
    if (reply.last)
        stop(worker);
    return record;
}

json_t *worker_describe(Worker *worker, const Point *point, Error *error) {
    json_t *record = ask(worker, point, false, error);
    if (!record && !interrupted())
        error_set(error, EXIT_CANNOT_RUN, "the worker process died while preparing %s",
                  point->benchmark->title);
    return record;
}

json_t *worker_measure(Worker *worker, const Point *point, Error *error) {
    json_t *outline = worker_describe(worker, point, error);
    json_t *record = outline ? ask(worker, point, true, error) : NULL;
    if (record || failed(error) || interrupted()) {
        json_decref(outline);
        return record;
    }
    int cause = WTERMSIG(stop(worker));
    char reason[128];
    if (cause == SIGALRM)
        snprintf(reason, sizeof reason, "cut off: one run took more than %g s",
                 point->sampling.cut_off_seconds);
    else
        snprintf(reason, sizeof reason, "the process died: %s", cause ? strsignal(cause) : "it exited");
    record_unmeasured(outline, cause == SIGALRM ? "skipped" : "failed", reason);
    return outline;
}

int record_level(const json_t *record) {
    return (int)json_integer_value(field(record, "whole.level"));
}
