/* Where shapes or attributes overrule a route's lists of dtypes. */
#pragma once

#include "ops/route_decision.h"

/* Changes a decision that has a tested tensor, and leaves in `aicore` the dtypes that would still reach AI Core. A test
 * that needs a symbolic extent does not apply. */
void route_apply_exceptions(const Problem *problem, Arch arch, RouteDecision *decision);

/* NaN if an extent is symbolic. */
double route_element_count(const Operand *tensor);
