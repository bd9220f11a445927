/* A few thousand of a tensor's wrong elements, evenly spread. Which ones does not depend on the order of the calls. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    int64_t index;
    double got, want, tolerance;
} Specimen;

/* Starts as zero. */
typedef struct {
    GArray *kept; /* of Specimen; or NULL */
    int halvings;
} Specimens;

void specimens_offer(Specimens *specimens, const Specimen *one);

/* Leaves them in the order of their indices. */
void specimens_merge(Specimens *specimens, const Specimens *more);

void specimens_clear(Specimens *specimens);
