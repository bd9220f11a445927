/* Says when passing a case proves little. */
#pragma once

#include "harness/judge/comparator.h"

/* A sentence if one constant would pass for all of the golden output `name`, or if much of it is NaN; else NULL. */
const char *weakness_of(Arena *arena, const char *name, const Tensor *golden, const Criteria *criteria);
