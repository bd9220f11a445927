/* Finds the simplest statement about some cases' traits that holds for each one that fails and for none that passes. */
#pragma once

#include "core/arena.h"

#include <stdbool.h>
#include <stdint.h>

/* Something that each case has a value of: an axis of its sweep, its dtype or its size. */
typedef struct {
    const char *name;
    const char **values; /* for each case; equal texts are one pointer */
    bool is_axis;
    const char *unit; /* of a number, in the singular; or NULL */
} Trait;

typedef struct {
    guint count;
    const bool *failed;
    const int *element_sizes; /* in bytes; NULL unless they are known and differ */
    const Trait *traits;
    int trait_count;
    guint chances; /* how many sets like this one are being tried, each with its own luck */
} Trials;

/* "fails when N is not a multiple of 16": one condition, or two joined by "and" or by "or". NULL if none fits
 * exactly, or if it takes about as many bits to state as a list of the failures does, as one that fits by luck will. */
const char *rule_find(Arena *arena, const Trials *trials);
