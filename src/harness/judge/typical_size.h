/* The size of the terms behind a tensor's values, as far as the values alone show it.
 *
 * A value near 0 that came from cancelling terms carries their rounding error. Such values are rare: one in a hundred
 * is under a hundredth of the terms' size. So the size is the largest for which the small values are that rare, and
 * values far above the rest, such as a mask's, take no part. */
#pragma once

#include "core/arena.h"

#include <stdint.h>

typedef struct SizeCounts SizeCounts;

SizeCounts *size_counts_new(Arena *arena);

/* Passes over 0, infinity and NaN. */
void size_counts_add(SizeCounts *counts, const double *sizes, int64_t count);

void size_counts_merge(SizeCounts *counts, const SizeCounts *more);

/* At most the median; 0 if nothing was counted. */
double typical_size(const SizeCounts *counts);
