#include "commands/command.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness/text.h"
#include "platform/device.h"

enum { MAX_OPTIONS = 48, FIRST_OPTION = 256 };

static int list_options(const Command *command, const Option *all[MAX_OPTIONS]) {
    int count = 0;
    for (int list = 0; list < COUNT_OF(command->options); list++)
        for (const Option *option = command->options[list]; option && option->name; option++)
            all[count++] = option;
    return count;
}

static void print_help(const Command *command, const Option **options, int count) {
    const char *operands = command->operands ? command->operands : "";
    printf("usage: gridmark %s%s%s%s\n\n%s\n", command->name, *operands ? " " : "", operands,
           count ? " [options]" : "", command->summary);
    if (count)
        putchar('\n');
    for (int i = 0; i < count; i++) {
        Short usage = {""};
        append(usage.text, sizeof usage.text, "--%s %s", options[i]->name,
               options[i]->value ? options[i]->value : "");
        printf("  %-24s %s\n", usage.text, options[i]->help);
    }
    printf("\nexample: gridmark %s\n", command->example);
}

static void refuse_option(const Command *command, const char *typed, const Option **options, int count,
                          Error *error) {
    char names[768] = "";
    for (int i = 0; i < count; i++)
        append(names, sizeof names, "--%s, ", options[i]->name);
    error_set(error, EXIT_USAGE, "%s has no option '%s'; it has %s--help", command->name, typed, names);
}

/* False if there is nothing more to do: the help was printed, or there is an error. */
static bool parse(const Command *command, int argc, char **argv, Arguments *arguments, Error *error) {
    const Option *options[MAX_OPTIONS];
    struct option table[MAX_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
    int count = list_options(command, options);
    for (int i = 0; i < count; i++)
        table[i + 1] = (struct option){options[i]->name, options[i]->value ? required_argument : no_argument,
                                       NULL, FIRST_OPTION + i};
    optind = opterr = 0;
    for (int found; (found = getopt_long(argc, argv, "-:h", table, NULL)) != -1;) {
        if (found == 1)
            arguments->operands[arguments->operand_count++] = optarg;
        else if (found >= FIRST_OPTION)
            arguments->options[arguments->option_count++] =
                (GivenOption){options[found - FIRST_OPTION]->name, optarg ? optarg : ""};
        else if (found == ':')
            return fail(error, EXIT_USAGE, "%s needs a value", argv[optind - 1]);
        else if (found == 'h')
            return print_help(command, options, count), false;
        else
            return refuse_option(command,
                                 optopt && optopt < FIRST_OPTION ? (char[]){'-', (char)optopt, 0}
                                                                 : argv[optind - 1],
                                 options, count, error),
                   false;
    }
    while (optind < argc)
        arguments->operands[arguments->operand_count++] = argv[optind++];
    if (arguments->operand_count > 0 && (!command->operands || !*command->operands))
        return fail(error, EXIT_USAGE, "%s takes only options, not '%s'", command->name,
                    arguments->operands[0]);
    return true;
}

void command_invoke(const Command *command, int argc, char **argv, Error *error) {
    Arguments arguments = {.command = command->name};
    arguments.operands = host_allocate(argc * (int64_t)sizeof(char *), "parsing", error);
    arguments.options = host_allocate(argc * (int64_t)sizeof(GivenOption), "parsing", error);
    if (arguments.operands && arguments.options && parse(command, argc, argv, &arguments, error))
        command->main(&arguments, error);
    free(arguments.operands);
    free(arguments.options);
}

const char *option_value(const Arguments *arguments, const char *name) {
    for (int i = arguments->option_count - 1; i >= 0; i--)
        if (strcmp(arguments->options[i].name, name) == 0)
            return arguments->options[i].value;
    return NULL;
}

static Short dashed(const char *name) {
    Short text;
    snprintf(text.text, sizeof text.text, "--%s", name);
    return text;
}

bool option_whole(const Arguments *arguments, const char *name, int64_t least, int64_t most, int64_t *value,
                  Error *error) {
    const char *text = option_value(arguments, name);
    return !text || parse_whole(dashed(name).text, text, least, most, value, error);
}

bool option_positive(const Arguments *arguments, const char *name, double *value, Error *error) {
    const char *text = option_value(arguments, name);
    return !text || parse_positive(dashed(name).text, text, value, error);
}

bool option_choice(const Arguments *arguments, const char *name, const char *choices, int *value,
                   Error *error) {
    const char *text = option_value(arguments, name);
    if (text && list_find(choices, text) < 0)
        return fail(error, EXIT_USAGE, "--%s must be one of %s, not '%s'", name, choices, text);
    if (text)
        *value = list_find(choices, text);
    return true;
}
