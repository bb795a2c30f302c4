/* --processes: the same command again in fresh processes, one after another. */
#pragma once

#include "commands/command.h"

void run_in_processes(const Arguments *arguments, int64_t count, Error *error);
