#include "commands/output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/text.h"

static bool is_same_file(const struct stat *output, const char *path) {
    struct stat other;
    return (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &other) : stat(path, &other)) == 0 &&
           other.st_dev == output->st_dev && other.st_ino == output->st_ino;
}

bool output_check(const char *path, const Arguments *arguments, Error *error) {
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
        return true;
    for (int i = 0; exists && i < arguments->option_count; i++) {
        GivenOption option = arguments->options[i];
        if (list_find("input,pattern-file,record,tuned", option.name) >= 0 &&
            is_same_file(&status, option.value))
            return fail(error, EXIT_USAGE, "--output %s would overwrite the file of --%s", path, option.name);
    }
    Output trial;
    if (!output_open(&trial, path, error))
        return false;
    output_close(&trial, &(Error){.code = EXIT_USAGE});
    return true;
}

bool output_open(Output *output, const char *path, Error *error) {
    *output = (Output){.path = path};
    struct stat status;
    bool exists = stat(path, &status) == 0;
    /* A symbolic link keeps pointing at the file, which keeps its permissions. */
    if (!realpath(path, output->target))
        snprintf(output->target, sizeof output->target, "%s", path);
    if (*path && (!exists || (S_ISREG(status.st_mode) && access(path, W_OK) == 0)))
        snprintf(output->draft, sizeof output->draft, "%s.%d.part", output->target, (int)getpid());
    output->file = *output->draft ? fopen(output->draft, "wxe") : fopen(path, "we");
    if (!output->file)
        return fail(error, EXIT_USAGE, "cannot write %s: %s", path, strerror(errno));
    if (exists && *output->draft)
        fchmod(fileno(output->file), status.st_mode & 0777);
    return true;
}

bool output_close(Output *output, Error *error) {
    bool drafted = *output->draft;
    bool written = !failed(error) && fflush(output->file) == 0 && !ferror(output->file) &&
                   (!drafted || fsync(fileno(output->file)) == 0);
    written &= fclose(output->file) == 0;
    if (written && (!drafted || rename(output->draft, output->target) == 0))
        return true;
    error_set(error, EXIT_CANNOT_RUN, "cannot write %s: %s", output->path, strerror(errno));
    if (drafted)
        unlink(output->draft);
    return false;
}
