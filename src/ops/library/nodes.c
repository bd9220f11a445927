#include "ops/library/nodes.h"

const GraphNode *node_held_in(Graph *graph, const GraphNode *x, DType narrower) {
    return x ? graph_cast(graph, graph_cast(graph, x, narrower, CAST_STEP), x->dtype, CAST_STEP) : NULL;
}

const GraphNode *node_number(Graph *graph, DType dtype, Scalar value) {
    return graph_constant(graph, dtype, dtype_in(dtype, DTYPES_INEXACT) ? dtype_round(dtype, value) : value);
}

const GraphNode *node_spread_over(Graph *graph, const GraphNode *x, const Operand *operand) {
    return graph_broadcast(graph, x, operand->shape.rank, operand->shape.dims);
}
