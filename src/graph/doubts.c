#include "graph/doubts.h"

#include "graph/golden_parts.h"
#include "graph/kinds/call.h"

/* Or NULL. */
static const GraphNode *deciding_argument(const GraphNode *node) {
    if (node_calls(node, ROUTINE_COMPACT))
        return node->arguments[1];
    return node_calls(node, ROUTINE_DISTINCT) || node_calls(node, ROUTINE_SUPPRESS) ? node->arguments[0] : NULL;
}

static const GraphNode *count_open(Rewrite *rewrite, const Estimated *x) {
    const GraphNode *open = of_two(rewrite, PRIMITIVE_NOT_EQUAL, variance_in_full(rewrite, x), number(rewrite, 0));
    const GraphNode *ones = flattened(rewrite, graph_cast(rewrite->graph, open, DTYPE_INT64, CAST_STEP));
    return graph_squeeze(rewrite->graph, graph_reduce(rewrite->graph, ones, PRIMITIVE_ADD, 1), 1);
}

const GraphNode *doubts_of(const Graph *old, const GraphNode *result, const Graph **graph) {
    const bool *needed = graph_needed(old, &result, 1);
    const GraphNode *total = NULL;
    Rewrite *rewrite = NULL;
    for (int index = 0; index < old->count; index++) {
        const GraphNode *decider = needed[index] ? deciding_argument(old->nodes[index]) : NULL;
        if (!decider)
            continue;
        rewrite = rewrite ? rewrite : rewrite_graph(golden_new_graph(old), old, &result, 1, VALUES_TRUE, true);
        if (estimated(rewrite, decider)->variance && !estimated(rewrite, decider)->settled) {
            const GraphNode *count = count_open(rewrite, estimated(rewrite, decider));
            total = total ? of_two(rewrite, PRIMITIVE_ADD, total, count) : count;
        }
    }
    *graph = rewrite ? rewrite->graph : NULL;
    return total && !rewrite->graph->fault ? total : NULL;
}
