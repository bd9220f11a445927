/* Nodes that choose among elements: sorts, the place of an extreme, and scatters that replace. Where the call is close,
 * an index has no bound as a number, and is judged by what it points at. */
#pragma once

#include "graph/variance/rewrite.h"

Estimated estimate_order(Rewrite *rewrite, const GraphNode *sort);
Estimated estimate_extreme_index(Rewrite *rewrite, const GraphNode *reduction);

/* Whether each element of `got`, which holds the old node's in their order, is one that a right kernel may choose. */
const GraphNode *choice_is_right(Rewrite *rewrite, const GraphNode *origin, const GraphNode *got);
