/* Says when passing a case proves little. */
#pragma once

#include "harness/judge/criteria.h"

#include "core/tensor.h"

typedef struct Weakness Weakness;

/* `golden` gives the dtype and the shape; its data is not read. The result lives in `arena`. */
Weakness *weakness_new(Arena *arena, const Tensor *golden, const Criteria *criteria);

/* Forgets all that it was fed. */
void weakness_restart(Weakness *weakness);

/* As comparator_feed. */
void weakness_feed(Weakness *weakness, int worker, const GoldenRun *run);

/* A sentence if one constant would pass for all of the golden output `name`, or if much of it is NaN; else NULL. */
const char *weakness_text(const Weakness *weakness, const char *name);
