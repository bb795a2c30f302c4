/* Appending to a record file. A writer locks the file, mends its end if an earlier writer was killed there,
 * and adds its line in one write, which it takes back if the disk is full. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "records/store.h"

enum { PEEK_BYTES = 4096, LONGEST_CHARACTER = 4 };

typedef struct {
    const char *path;
    int descriptor;
    bool exclusive; /* a locked regular file: only then may its end be cut back */
    off_t size;
} Target;

static bool write_all(int descriptor, const char *bytes, size_t length) {
    while (length > 0) {
        ssize_t written = write(descriptor, bytes, length);
        if (written < 0 && errno == EINTR)
            continue;
        if (written < 0)
            return false;
        bytes += written;
        length -= (size_t)written;
    }
    return true;
}

static bool starts_like_records(const Target *target) {
    char start[PEEK_BYTES + 1] = "";
    ssize_t length = pread(target->descriptor, start, PEEK_BYTES, 0);
    ssize_t blanks = (ssize_t)strspn(start, "\xef\xbb\xbf \t\r\n");
    return blanks >= length || start[blanks] == '{';
}

/* The offset after the last newline. */
static off_t last_line_start(const Target *target) {
    char chunk[PEEK_BYTES];
    for (off_t end = target->size; end > 0; end -= PEEK_BYTES) {
        off_t start = max64(end - PEEK_BYTES, 0);
        if (pread(target->descriptor, chunk, (size_t)(end - start), start) != end - start)
            return target->size;
        const char *newline = memrchr(chunk, '\n', (size_t)(end - start));
        if (newline)
            return start + (newline - chunk) + 1;
    }
    return 0;
}

/* A cut inside a word, a number or a character reads as bad syntax, but only in the last few bytes. */
bool is_cut_off(const char *text, size_t length) {
    json_error_t problem;
    json_t *whole = json_loadb(text, length, JSON_DECODE_INT_AS_REAL, &problem);
    if (whole || *text != '{') {
        json_decref(whole);
        return false;
    }
    enum json_error_code code = json_error_code(&problem);
    return code == json_error_premature_end_of_input ||
           (code != json_error_end_of_input_expected &&
            (size_t)problem.position + LONGEST_CHARACTER > length && text[length - 1] != '}');
}

static bool is_fragment(const Target *target, off_t start) {
    size_t length = (size_t)(target->size - start);
    char *text = malloc(length);
    bool fragment =
        text && pread(target->descriptor, text, length, start) == (ssize_t)length && is_cut_off(text, length);
    free(text);
    return fragment;
}

/* Leaves the file ending in a newline. A last line that lacks nothing else is kept. */
static bool mend_end(Target *target) {
    off_t start = last_line_start(target);
    if (start == target->size)
        return true;
    if (target->exclusive && is_fragment(target, start)) {
        notice("%s: removing its last line, a record that was cut off", target->path);
        target->size = start;
        return ftruncate(target->descriptor, start) == 0;
    }
    target->size++;
    return write_all(target->descriptor, "\n", 1);
}

static bool cannot_write(const char *path, Error *error) {
    ExitCode code = errno == ENOSPC || errno == EDQUOT || errno == EFBIG ? EXIT_CANNOT_RUN : EXIT_USAGE;
    return fail(error, code, "cannot write %s: %s", path, strerror(errno));
}

/* Opens and locks the file, and makes sure that it is one for records. Close it in either case. */
static bool target_open(Target *target, const char *path, Error *error) {
    *target = (Target){.path = path, .descriptor = open(path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0666)};
    if (target->descriptor < 0)
        return cannot_write(path, error);

    /* Some cluster file systems have no locks; there, O_APPEND alone keeps lines whole. */
    bool locked = false;
    do
        locked = flock(target->descriptor, LOCK_EX) == 0;
    while (!locked && errno == EINTR);

    struct stat status;
    if (fstat(target->descriptor, &status) != 0)
        return cannot_write(path, error);
    target->exclusive = locked && S_ISREG(status.st_mode);
    target->size = S_ISREG(status.st_mode) ? status.st_size : 0;
    return target->size == 0 || starts_like_records(target) ||
           fail(error, EXIT_USAGE, "%s is not a record file, so no record can be added to it", path);
}

static bool target_close(const Target *target, Error *error) {
    return target->descriptor < 0 || close(target->descriptor) == 0 || cannot_write(target->path, error);
}

static bool append_line(Target *target, const char *line, size_t length, Error *error) {
    if (!mend_end(target))
        return cannot_write(target->path, error);
    if (write_all(target->descriptor, line, length))
        return true;
    cannot_write(target->path, error);
    if (target->exclusive && ftruncate(target->descriptor, target->size) != 0)
        notice("%s now ends in a record that was cut off", target->path);
    return false;
}

bool records_can_append(const char *path, Error *error) {
    if (!path || failed(error))
        return !failed(error);
    Target target;
    bool fit = target_open(&target, path, error);
    return target_close(&target, error) && fit;
}

bool records_append(const char *path, const json_t *record, Error *error) {
    char *line = json_dumps(record, RECORD_FORMAT);
    if (!line)
        return fail(error, EXIT_CANNOT_RUN, "no memory for a record for %s", path);
    size_t length = strlen(line);
    line[length++] = '\n';

    signal(SIGXFSZ, SIG_IGN); /* so that a limit on file size is an error like a full disk */
    Target target;
    bool written = target_open(&target, path, error) && append_line(&target, line, length, error);
    free(line);
    return target_close(&target, error) && written;
}
