/* The variance rule of a sample. Its positions' errors are followed by reading again, as far off as a right kernel's
 * may lie: so a floor that lands on the neighbour costs a blend nothing, and the nearest element changes only near a
 * half. */
#pragma once

#include "graph/variance/rewrite.h"

Estimated estimate_sample(Rewrite *rewrite, const GraphNode *node);
