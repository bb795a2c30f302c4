/* Records in other tools' formats, on standard output. Nothing is printed unless all of `paths` can be read.
 */
#pragma once

#include "platform/error.h"

bool export_jsonl(char *const *paths, int count, Error *error);
bool export_csv(char *const *paths, int count, Error *error);
bool export_markdown(char *const *paths, int count, Error *error);

/* Google Benchmark's JSON. */
bool export_gbench(char *const *paths, int count, Error *error);
