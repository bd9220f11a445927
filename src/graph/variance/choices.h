/* Nodes that choose among elements: sorts, the place of an extreme, and scatters that replace. Where the call is close,
 * an index is judged by what it points at. */
#pragma once

#include "graph/variance/ties.h"

Estimated estimate_order(Rewrite *rewrite, const GraphNode *sort);
Estimated estimate_extreme_index(Rewrite *rewrite, const GraphNode *reduction);
Estimated estimate_running_index(Rewrite *rewrite, const GraphNode *scan);

/* Whether each element of `got` is one that a right kernel may choose for `wanted`, which has an origin. */
const GraphNode *choice_is_right(Rewrite *rewrite, const Estimated *wanted, const GraphNode *got);

/* The careful estimate's reach towards `got`, where that is wider than the quick one's and comes within `slack` (which
 * may be NULL) of it; else 0. */
const GraphNode *wider_reach_to(Rewrite *rewrite, const Estimated *careful, const Estimated *quick,
                                const GraphNode *got, const GraphNode *slack);
