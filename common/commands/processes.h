/* --processes: the same command again in fresh processes, one after another. */
#pragma once

#include "commands/command.h"

/* The command line without --processes, for exec. NULL after an error. */
char **process_words(const Arguments *arguments, Error *error);
void process_words_free(char **words);

void run_in_processes(const Arguments *arguments, int64_t count, Error *error);
