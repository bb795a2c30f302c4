/* How much of the host this process may use, control groups included. */
#pragma once

#include "platform/portable.h"

/* Bytes that can be allocated without swapping or meeting a limit. */
int64_t allowance_memory(void);

/* Whole processors' worth of CPU time; INT64_MAX without a quota. */
int64_t allowance_processors(void);

/* Both, as read below `root`, which is "" on a real system. */
int64_t allowance_memory_under(const char *root);
int64_t allowance_processors_under(const char *root);
