/* Knobs: the choices of a variant that a user can set and a sweep can walk. */
#pragma once

#include "platform/error.h"

BEGIN_C

enum { MAX_KNOBS = 24 };

typedef enum {
    KNOB_NUMBER, /* any positive whole number */
    KNOB_SHAPE,  /* any of 256, 16x16, 8x4x2; the knobs `grid` and `block` are also --grid and --block */
    KNOB_CHOICE  /* one of `values`, which may be numbers that a kernel is compiled for */
} KnobKind;

/* A list of these ends with a zeroed one. Defaults depend on size and device, so the plan gives them. */
typedef struct {
    const char *name;
    KnobKind kind;
    const char *values; /* comma-separated: what a sweep tries unless told otherwise; may be "" */
    const char *kernel; /* knobs of one kernel are tuned together, and apart from other kernels' */
    const char *help;
} Knob;

/* Values for a variant's knobs, by position in its list. A number or a choice's index is in x. */
typedef struct {
    bool given[MAX_KNOBS];
    Shape values[MAX_KNOBS];
} Settings;

enum { KNOB_TEXT = 64 };

int knob_count(const Knob *knobs);
int knob_find(const Knob *knobs, const char *name); /* -1 if there is none */

/* Sets one knob from text. An unknown name or value is refused with the valid ones. */
bool knob_set(const Knob *knobs, Settings *settings, const char *name, const char *text, Error *error);

void knob_format(const Knob *knob, Shape value, char text[KNOB_TEXT]);

END_C
