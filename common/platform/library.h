/* Vendor libraries, loaded when first used so that Gridmark starts quickly and runs without them. */
#pragma once

#include "platform/error.h"

BEGIN_C

typedef struct {
    const char *title;    /* "cuBLAS" */
    const char *files[6]; /* tried in order */
    const char *remedy;   /* what to install */
    void *handle;
} Library;

/* The function `name`, or NULL after an error that says what is missing. */
void (*library_function(Library *library, const char *name, Error *error))(void);

END_C
