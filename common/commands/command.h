/* A command is a table, from which main() parses its options and prints its help. */
#pragma once

#include "platform/error.h"

/* A list of these ends with a zeroed one. */
typedef struct {
    const char *name;  /* without the dashes */
    const char *value; /* its name in the help, such as "FILE"; NULL for a flag */
    const char *help;
} Option;

typedef struct {
    const char *name, *value;
} GivenOption;

typedef struct {
    const char *command;
    char **operands;
    int operand_count;
    GivenOption *options; /* in the order typed */
    int option_count;
} Arguments;

typedef struct {
    const char *name;
    const char *operands; /* as the help shows them: "OLD NEW" */
    const char *summary;
    const char *example;      /* what follows "gridmark " */
    const Option *options[4]; /* lists, so that commands can share one */

    /* The exit code is the error's, and its text is printed as one line. */
    void (*main)(const Arguments *arguments, Error *error);
} Command;

/* Parses argv, which starts with the command's name, and runs the command or prints its help. */
void command_invoke(const Command *command, int argc, char **argv, Error *error);

/* The last value given for an option, "" for a flag, or NULL if it was not given. */
const char *option_value(const Arguments *arguments, const char *name);

/* These leave `value` as it is if the option was not given. `choices` is a comma-separated list. */
bool option_whole(const Arguments *arguments, const char *name, int64_t least, int64_t most, int64_t *value,
                  Error *error);
bool option_positive(const Arguments *arguments, const char *name, double *value, Error *error);
bool option_choice(const Arguments *arguments, const char *name, const char *choices, int *value,
                   Error *error);
