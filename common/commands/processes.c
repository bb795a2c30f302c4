#include "commands/processes.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "platform/topology.h"

char **process_words(const Arguments *arguments, Error *error) {
    int64_t most = arguments->operand_count + arguments->option_count + 3;
    char **words = host_allocate(most * (int64_t)sizeof *words, "parsing", error), **next = words;
    if (!words)
        return NULL;
    *next++ = strdup("gridmark");
    *next++ = strdup(arguments->command);
    for (int i = 0; i < arguments->operand_count; i++)
        *next++ = strdup(arguments->operands[i]);
    for (int i = 0; i < arguments->option_count; i++) {
        GivenOption option = arguments->options[i];
        bool flag = strcmp(option.name, "json") == 0;
        if (strcmp(option.name, "processes") != 0 &&
            asprintf(next, "--%s%s%s", option.name, flag ? "" : "=", option.value) > 0)
            next++;
    }
    *next = NULL;
    return words;
}

void process_words_free(char **words) {
    for (char **word = words; word && *word; word++)
        free(*word);
    free(words);
}

static void run_one(char **words, int64_t number, Error *error) {
    pid_t child;
    int status = 0, cause = posix_spawn(&child, "/proc/self/exe", NULL, NULL, words, environ);
    if (cause != 0)
        error_set(error, EXIT_CANNOT_RUN, "cannot start process %ld: %s", number, strerror(cause));
    else if (waitpid(child, &status, 0) != child || WIFSIGNALED(status))
        error_set(error, EXIT_CANNOT_RUN, "process %ld was killed: %s", number, strsignal(WTERMSIG(status)));
    else if (WEXITSTATUS(status) != 0)
        *error = (Error){.code = (ExitCode)WEXITSTATUS(status)}; /* it has said why */
}

void run_in_processes(const Arguments *arguments, int64_t count, Error *error) {
    char **words = process_words(arguments, error);
    /* Under OMP_PROC_BIND this thread is already bound to one place, which a child would inherit. */
    if (topology_get(error))
        topology_unpin();
    for (int64_t number = 1; number <= count && !failed(error); number++)
        run_one(words, number, error);
    process_words_free(words);
}
