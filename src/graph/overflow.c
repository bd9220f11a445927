#include "graph/overflow.h"

#include "graph/draft.h"

const GraphNode *graph_overflows(Graph *graph, const GraphNode *x, DType minifloat) {
    const DTypeTraits *traits = dtype_traits(minifloat);
    const GraphNode *wide = graph_cast(graph, x, DTYPE_FLOAT64, CAST_STEP),
                    *rounded = graph_round(graph, wide, minifloat);
    const GraphNode *largest = graph_constant(graph, DTYPE_FLOAT64, traits->highest);
    const GraphNode *size = traits->lowest < 0 ? graph_unary(graph, PRIMITIVE_ABS, wide) : wide;
    const GraphNode *is_lost =
        graph_binary(graph, PRIMITIVE_AND, graph_binary(graph, PRIMITIVE_NOT_EQUAL, rounded, wide),
                     graph_binary(graph, PRIMITIVE_NOT_EQUAL, graph_unary(graph, PRIMITIVE_ABS, rounded), largest));
    return graph_binary(graph, PRIMITIVE_AND, graph_binary(graph, PRIMITIVE_LESS, largest, size), is_lost);
}

static bool may_overflow(const GraphNode *node) {
    return dtype_in(node->dtype, DTYPES_FLOAT8) && node_is(node, KIND_MAP) &&
           step_details(node)->primitive == PRIMITIVE_IDENTITY &&
           dtype_traits(node->arguments[0]->dtype)->highest > dtype_traits(node->dtype)->highest;
}

DTypeSet overflow_dtypes(const Graph *graph, const bool *needed) {
    DTypeSet dtypes = 0;
    for (int index = 0; index < graph->count; index++)
        if (needed[index] && may_overflow(graph->nodes[index]))
            dtypes |= 1U << graph->nodes[index]->dtype;
    return dtypes;
}

Graph *overflow_graph(const Graph *old, const bool *needed, DType dtype, const GraphNode **any) {
    Graph *graph = graph_new(old->dims, old->constraints);
    g_autofree const GraphNode **copies = g_new(const GraphNode *, old->count);
    *any = graph_constant(graph, DTYPE_BOOL, 0);
    for (int index = 0; index < old->count && !graph->fault; index++) {
        const GraphNode *node = old->nodes[index];
        if (!needed[index])
            continue;
        g_autofree const GraphNode **arguments = g_new(const GraphNode *, node->argument_count + 1);
        for (int i = 0; i < node->argument_count; i++)
            arguments[i] = copies[node->arguments[i]->index];
        copies[index] = graph_copy(graph, node, arguments);
        if (node->dtype != dtype || !may_overflow(node) || node_elements(node) == 0)
            continue;
        const GraphNode *anywhere =
            graph_reduce(graph, graph_overflows(graph, copies[node->arguments[0]->index], dtype), PRIMITIVE_MAX,
                         (1U << node->rank) - 1);
        *any = graph_binary(graph, PRIMITIVE_OR, *any, graph_reshape(graph, anywhere, 0, NULL));
    }
    return graph;
}
