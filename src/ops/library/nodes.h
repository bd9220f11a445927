/* Nodes that the built-in operators often need. Like those of graph/build.h, each passes a NULL on. */
#pragma once

#include "ops/graph_op.h"

/* The same value in the same dtype, at a place where a kernel may hold it in a `narrower` one. */
const GraphNode *node_held_in(Graph *graph, const GraphNode *x, DType narrower);

/* A constant that is rounded to a float dtype, or wrapped to an integer one. */
const GraphNode *node_number(Graph *graph, DType dtype, Scalar value);

/* x, broadcast to the operand's shape. */
const GraphNode *node_spread_over(Graph *graph, const GraphNode *x, const Operand *operand);
