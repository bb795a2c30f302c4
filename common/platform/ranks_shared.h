/* Memory that all the ranks of a job can reach, for a job that runs on one node. Every call is collective. */
#pragma once

#include "platform/portable.h"

/* Whether there are several ranks, all on one node, with room to share `bytes` beside `own_bytes` each. */
bool ranks_can_share(int64_t bytes, int64_t own_bytes);

/* The shared memory, aligned to 256 bytes. It is kept, contents and all, until a call asks for more. */
void *ranks_shared_memory(int64_t bytes);

/* Returns once every rank has called it, and what each wrote to the shared memory is visible to all. */
void ranks_meet(void);
