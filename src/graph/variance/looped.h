/* The variance rule of a loop: another loop, whose step is the rewritten one, and which carries the variances as
 * states. */
#pragma once

#include "graph/variance/rewrite.h"

Estimated estimate_loop(Rewrite *rewrite, const GraphNode *node);
