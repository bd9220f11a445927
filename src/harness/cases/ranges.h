/* A sweep value such as 1..257 stands for the whole numbers from one end to the other. In quotes it is text. */
#pragma once

#include "core/case.h"

/* How many values the axis has once its ranges are written out. Refuses a range that runs backward, and one that has
 * more than `most` values. */
bool axis_count_values(const CaseAxis *axis, int most, int64_t *count, GError **error);

/* Writes out the ranges of an axis that has been counted. */
CaseAxis axis_expand_ranges(Arena *arena, CaseAxis axis);
