/* Chooses the command. Under a name such as sp.A.x, the program is `gridmark run sp --class A`. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "commands/command.h"
#include "harness/text.h"
#include "platform/ranks.h"
#include "records/record.h"

#define COMMAND(name) extern const Command name##_command;
COMMAND_LIST
#undef COMMAND
#define COMMAND(name) &name##_command,
static const Command *const commands[] = {COMMAND_LIST};

static void print_overview(FILE *file) {
    fputs("usage: gridmark COMMAND [options]\n\nVerified GPU and CPU benchmarks in the style of the NAS "
          "Parallel "
          "Benchmarks.\n\n",
          file);
    for (int i = 0; i < COUNT_OF(commands); i++)
        fprintf(file, "  %-9s %.*s\n", commands[i]->name, (int)strcspn(commands[i]->summary, "\n"),
                commands[i]->summary);
    fputs("\n`gridmark COMMAND --help` gives its options and an example; `gridmark --version` the version.\n",
          file);
}

static void dispatch(int argc, char **argv, Error *error) {
    char names[256] = "";
    for (int i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(argv[0], commands[i]->name) == 0) {
            command_invoke(commands[i], argc, argv, error);
            return;
        }
        append(names, sizeof names, "%s%s", i ? ", " : "", commands[i]->name);
    }
    error_set(error, EXIT_USAGE, "there is no command '%s'; there are %s", argv[0], names);
}

static bool run_by_name(int argc, char **argv, Error *error) {
    char benchmark[32], class_name[2];
    int end = 0;
    if (sscanf(program_invocation_short_name, "%31[^.].%1[A-Z].x%n", benchmark, class_name, &end) != 2 ||
        !end)
        return false;
    char *start[] = {"run", benchmark, "--class", class_name};
    char **words = host_allocate((COUNT_OF(start) + argc) * (int64_t)sizeof *words, "parsing", error);
    if (words) {
        memcpy(words, start, sizeof start);
        memcpy(words + COUNT_OF(start), argv + 1, (size_t)argc * sizeof *words);
        dispatch(COUNT_OF(start) + argc - 1, words, error);
    }
    free(words);
    return true;
}

static void obey(int argc, char **argv, Error *error) {
    if (argc > 1 && strcmp(argv[1], "--version") == 0)
        printf("gridmark %s\n", gridmark_version);
    else if (run_by_name(argc, argv, error))
        return;
    else if (argc == 1)
        error_set(error, EXIT_USAGE,
                  "name a command, as in `gridmark run --class A`; `gridmark help` lists them");
    else if (list_find("help,--help,-h", argv[1]) < 0)
        dispatch(argc - 1, argv + 1, error);
    else if (argc > 2)
        dispatch(2, (char *[]){argv[2], "--help", NULL}, error);
    else
        print_overview(stdout);
}

int main(int argc, char **argv) {
    Error error = {0};
    if (ranks_start(&error))
        obey(argc, argv, &error);
    if (fflush(stdout) != 0 || ferror(stdout))
        error_set(&error, EXIT_CANNOT_RUN, "cannot write to standard output");
    return (int)ranks_finish(&error);
}
