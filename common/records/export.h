/* Records in other tools' formats, on standard output. Nothing is printed unless all the paths can be read.
 */
#pragma once

#include "records/selection.h"

bool export_jsonl(Selection selection, Error *error);
bool export_csv(Selection selection, Error *error);
bool export_markdown(Selection selection, Error *error);

/* Google Benchmark's JSON. */
bool export_gbench(Selection selection, Error *error);
