/* Compares two tensors, and says if one of them would match in another layout or transposed. */
#pragma once

#include "harness/compare/sides.h"

/* NULL, with the error set, if one cannot be read. Different shapes are a comparison that failed. `severity` is as
 * compare_streams has it. */
const Comparison *compare_pair(Arena *arena, const Origin origins[2], const CompareOptions *options, double *severity,
                               GError **error);

/* The layout in which a .bin holds just what its twin does. False if there is none. */
bool twins_agree(const Origin *twin, const char *bin, const CompareOptions *options, Layout *layout);
