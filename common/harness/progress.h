/* A line of progress on standard error, if that is a terminal and the work takes more than a second. */
#pragma once

/* Sets the line: a bar from `started` (by wall_seconds()) to the expected end, which is 0 if unknown. */
void progress_show(const char *what, double started, double expected_end);

/* Removes it, before other output. */
void progress_clear(void);

/* For good: in a worker process, and on ranks other than the first. */
void progress_silence(void);
