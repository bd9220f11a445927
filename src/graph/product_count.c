#include "graph/product_count.h"

#include "graph/kinds.h"
#include "platform/memory.h"

#include <math.h>

/* A larger mask is sampled, and one that is still too large counts as hiding nothing. */
enum { MOST_PER_AXIS = 4096, MOST_ELEMENTS = 1 << 26 };

static double share_that_holds(Graph *graph, const GraphNode *mask, const FusedOptions *options) {
    for (int axis = 0; mask && axis < mask->rank; axis++) {
        int64_t extent = node_extent(mask, axis), step = MAX(divide_up(extent, MOST_PER_AXIS), 1);
        mask =
            graph_slice(graph, mask, axis, dim_constant(0), dim_constant(divide_up(extent, step)), dim_constant(step));
    }
    if (!mask || !node_elements(mask) || node_elements(mask) > MOST_ELEMENTS)
        return NAN;
    const GraphNode *sum = graph_squeeze(
        graph,
        graph_reduce(graph, graph_cast(graph, mask, DTYPE_INT32, CAST_ROUND), PRIMITIVE_ADD, (1U << mask->rank) - 1),
        (1U << mask->rank) - 1);
    int32_t count = 0;
    Tensor output = {.dtype = DTYPE_INT32, .data = &count};
    const Evaluation *evaluation =
        sum ? fused_evaluation(&(Computation){graph, .results = &sum, .outputs = &output, .output_count = 1}, options,
                               NULL)
            : NULL;
    if (!evaluation || evaluation->workspace_bytes > MOST_ELEMENTS)
        return NAN;
    Memory workspace = memory_allocate(evaluation->workspace_bytes, 0);
    bool counted = workspace.data && evaluation->run(evaluation, NULL, &output, workspace.data, NULL);
    memory_free(&workspace);
    return counted ? count / (double)node_elements(mask) : NAN;
}

static bool is_minus_infinity(const GraphNode *node) {
    Scalar value;
    while (node_is(node, KIND_VIEW) || (node_is(node, KIND_MAP) && step_details(node)->primitive == PRIMITIVE_IDENTITY))
        node = node->arguments[0];
    return node_constant(node, &value) && creall(value) == -INFINITY;
}

/* The share of its elements that a node replaces by minus infinity, whatever the inputs hold. */
static double share_hidden_by(Graph *graph, const GraphNode *node, const bool *from_input,
                              const FusedOptions *options) {
    if (!node_is(node, KIND_MAP) || step_details(node)->primitive != PRIMITIVE_SELECT ||
        from_input[node->arguments[0]->index])
        return 0;
    bool where_true = is_minus_infinity(node->arguments[1]);
    if (!where_true && !is_minus_infinity(node->arguments[2]))
        return 0;
    double share = share_that_holds(graph, node->arguments[0], options);
    return isnan(share) ? 0 : where_true ? share : 1 - share;
}

double graph_product_operations(Graph *graph, const Judged *judged, const FusedOptions *options) {
    int count = graph->count;
    const bool *needed = graph_needed(graph, judged->results, judged->count);
    bool *from_input = ARENA_NEW(graph->arena, bool, count);
    double *hidden = ARENA_NEW(graph->arena, double, count), operations = 0;
    bool any_product = false;
    for (int index = 0; index < count; index++)
        any_product |= needed[index] && node_is(graph->nodes[index], KIND_CONTRACT);
    /* A mask reaches forward to the product that sums over it, and back to those that made the scores. */
    for (int index = 0; any_product && index < count; index++) {
        const GraphNode *node = graph->nodes[index];
        from_input[index] = node_is(node, KIND_SOURCE) && source_details(node)->of == SOURCE_OF_INPUT;
        for (int i = 0; i < node->argument_count; i++) {
            const GraphNode *argument = node->arguments[i];
            from_input[index] |= from_input[argument->index];
            hidden[index] = MAX(hidden[index], node_is(argument, KIND_CONTRACT) ? 0 : hidden[argument->index]);
        }
        if (needed[index])
            hidden[index] = MAX(hidden[index], share_hidden_by(graph, node, from_input, options));
    }
    for (int index = count; index-- > 0;) {
        const GraphNode *node = graph->nodes[index];
        if (needed[index] && node_is(node, KIND_CONTRACT))
            operations += node->kind->operations(node) * (1 - hidden[index]);
        for (int i = 0;
             needed[index] && (node_is(node, KIND_MAP) || node_is(node, KIND_VIEW)) && i < node->argument_count; i++)
            hidden[node->arguments[i]->index] = MAX(hidden[node->arguments[i]->index], hidden[index]);
    }
    return operations;
}
