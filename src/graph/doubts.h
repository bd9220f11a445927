/* Whether rounding leaves open which rows a result has. A tolerance cannot say that, since one more row moves all that
 * follow it. */
#pragma once

#include "graph/graph.h"

/* An int64 of rank 0, in a new graph with the same inputs: how many elements that decide the result's rows could have
 * another value in a right kernel. NULL if none can on any data, or if that graph has a fault. */
const GraphNode *doubts_of(const Graph *old, const GraphNode *result, const Graph **graph);
