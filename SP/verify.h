/* The norms by which a state is judged, and the two sources of their right values. */
#pragma once

#include "definition.h"

typedef struct {
    double residual[SP_COMPONENTS], error[SP_COMPONENTS];
    double unphysical; /* how many points lack a positive density and pressure */
} Norms;

/* The sums of squares over a portion that the norms are made of. */
Norms sp_squares(Run *run, const Portion *portion);

/* A class's norms, or NULL for class U. */
const Norms *sp_reference(char class_name);

/* The sums of squares that the whole job must end with. The run's state is lost. */
Norms sp_plain_squares(Run *run);
