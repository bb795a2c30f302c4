#include "harness/progress.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "platform/device.h"

enum { BAR = 20, REDRAW_MICROSECONDS = 500000 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    char what[48];
    double started, expected_end;
    bool wanted, drawn;
} line;
static bool silent, drawer_started;

static void draw(void) {
    double now = wall_seconds(), spent = now - line.started, left = line.expected_end - now;
    if (!line.wanted || spent < 1)
        return;
    if (left > 0) {
        int full = (int)(BAR * spent / (spent + left));
        fprintf(stderr, "\r%s [%.*s%*s] %.0f s left\033[K", line.what, full, "####################",
                BAR - full, "", left + 0.5);
    } else {
        fprintf(stderr, "\r%s: %.0f s so far\033[K", line.what, spent);
    }
    line.drawn = true;
}

/* A thread of its own, because a sample is one long call that must not be disturbed. */
static void *keep_drawing(void *unused) {
    for (;;) {
        usleep(REDRAW_MICROSECONDS);
        pthread_mutex_lock(&lock);
        draw();
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

void progress_show(const char *what, double started, double expected_end) {
    if (silent || (silent = !isatty(STDERR_FILENO)))
        return;
    pthread_mutex_lock(&lock);
    snprintf(line.what, sizeof line.what, "%s", what);
    line.started = started;
    line.expected_end = expected_end;
    line.wanted = true;
    pthread_mutex_unlock(&lock);
    pthread_t drawer;
    if (!drawer_started && (drawer_started = pthread_create(&drawer, NULL, keep_drawing, NULL) == 0))
        pthread_detach(drawer);
}

void progress_clear(void) {
    if (silent)
        return;
    pthread_mutex_lock(&lock);
    if (line.drawn)
        fputs("\r\033[K", stderr);
    line.wanted = line.drawn = false;
    pthread_mutex_unlock(&lock);
}

void progress_silence(void) {
    silent = true;
}
