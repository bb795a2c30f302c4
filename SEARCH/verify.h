/* What a pass's output is checked against. */
#pragma once

#include "problem.h"

typedef struct {
    uint64_t count, checksum;
} Tally;

/* A tally for each pass of a class, or NULL for class U. */
const Tally *search_reference(char class_name);

/* This rank's share of the same for any job, by a search that has nothing in common with the variants. */
void search_plain(Run *run, Tally *tallies);
