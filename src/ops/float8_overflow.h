/* The hazard of a cast to float8 that overflows, in any operator that is a graph. */
#pragma once

#include "ops/op.h"

/* `executed` is NULL where there is no data to rule it out. */
void float8_overflow_hazard(const Problem *problem, const Plan *executed, Hazards *hazards);
