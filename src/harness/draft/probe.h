/* Tries one case of a form, through the pipeline that will run the suite. */
#pragma once

#include "harness/draft/form.h"

typedef struct {
    const char *refusal;         /* NULL if the case is sound */
    double elements, operations; /* of its inputs and outputs; of its arithmetic */
    int steps;                   /* in its graph, which grows with a loop over an extent */

    /* From its golden. */
    const char *weak;
    double not_finite, unjudged; /* shares of the elements */
} Probe;

/* Inference alone. */
Probe probe_shapes(const Form *form, const Point *point);

/* Also draws the data and judges the golden as if a kernel had given it, unless that would take long. */
Probe probe_data(const Form *form, const Point *point);

/* Whether checking such a case takes well under a second. */
bool probe_is_quick(const Probe *probe);
