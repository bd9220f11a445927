/* Counts the values that a change of dtype does more to than round them. */
#pragma once

#include "kernels/convert.h"

/* The parts of a complex number count singly. */
typedef struct {
    int64_t to_nan, to_infinity;
    int64_t out_of_range; /* and so saturated or wrapped */
    int64_t from_nan;     /* to a number */
} Losses;

typedef struct LossCounter LossCounter;

/* NULL if nothing can be lost. */
const LossCounter *loss_counter_new(Arena *arena, DType from, DType to, Isa isa);

/* Adds those of `count` elements that convert() has made of `before`. */
void losses_count(const LossCounter *counter, const void *before, const void *after, int64_t count, Losses *losses);

void losses_add(Losses *sum, const Losses *more);
