/* What `compare` shares with the other commands that judge times. */
#pragma once

#include "commands/command.h"

/* --threshold, typed in percent, as a fraction. It is left as it is if the option was not given. */
bool option_threshold(const Arguments *arguments, double *threshold, Error *error);
