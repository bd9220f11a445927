/* Casts to float8 that overflow. */
#pragma once

#include "graph/graph.h"

/* Whether each element of x is too large for the minifloat. An infinity that the dtype has is not. */
const GraphNode *graph_overflows(Graph *graph, const GraphNode *x, DType minifloat);

/* The float8 dtypes that a needed node casts to from one of a wider range. */
DTypeSet overflow_dtypes(const Graph *graph, const bool *needed);

/* A new graph with the same inputs, in which `any` says whether such a cast to `dtype` overflows. It may have a fault.
 */
Graph *overflow_graph(const Graph *old, const bool *needed, DType dtype, const GraphNode **any);
