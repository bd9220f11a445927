/* Says what kind of fault a failed comparison looks like, where the data supports one. */
#pragma once

#include "harness/judge/comparator.h"

/* A phrase such as "the wrong ones are 2 times the right values", or NULL. Both tensors are row-major, with data. */
const char *diagnose(Arena *arena, const Tensor *got, const Tensor *want, const Criteria *criteria);
