/* A call takes its operands whole, and is a stage of its own. Only the places of distinct values are found by tiles. */
#include "graph/schedule/calls.h"
#include "graph/schedule/lower/by_kind.h"
#include "kernels/select/distinct.h"

#include <string.h>

static Access in_whole(Buffer *buffer, int64_t offset, int64_t elements) {
    return (Access){.buffer = buffer, .offset = offset, .own_extent = elements, .own_stride = 1};
}

static void add_summary(Arena *arena, Operation *search) {
    Access operands[] = {search->operands[SEARCH_X], search->operands[SEARCH_VALUES],
                         in_whole(buffer_new(arena, DTYPE_INT64, 1), 0, 1)};
    search->operands = arena_copy(arena, operands, sizeof operands);
    search->operand_count = G_N_ELEMENTS(operands);
    buffer_add_writer(arena, operands[SEARCH_SUMMARY].buffer, search);
}

static Buffer *lower_places(Operations *operations, const GraphNode *node, Operation *search) {
    int64_t count = node_elements(node);
    Access *summary = &search->operands[SEARCH_SUMMARY], x = search->operands[SEARCH_X];
    summary->own_extent = summary->buffer->elements = 1 + distinct_guide_size(count);
    Access inputs[] = {x, search->operands[SEARCH_VALUES], *summary, {x.buffer, x.offset, .strides = {count > 1}}};
    Access places = {buffer_new(operations->arena, DTYPE_INT64, count), .strides = {count > 1}};
    Operation operation = {
        .engine = ENGINE_CALL, .node = node, .rank = 1, .extents = {count}, .input_count = SEARCH_PLACES};
    operations_add(operations, operation, inputs, places);
    return places.buffer;
}

/* Such an argument gives the result its dtype. Any other must be stored in its node's. */
static bool takes_any_dtype(const GraphNode *node, int argument) {
    return node_calls(node, ROUTINE_COMPACT) && argument == 0;
}

static Access row_major_argument(Lowering *lowering, const GraphNode *node, int argument) {
    const GraphNode *x = node->arguments[argument];
    Value *value = argument_value(lowering, node, argument);
    DType dtype = takes_any_dtype(node, argument) ? value->dtype : x->dtype;
    Access given = value->kind == VALUE_LOAD ? value_access(value, x->rank) : (Access){0}, wanted = row_major(NULL, x);
    bool suits =
        given.buffer && value->dtype == dtype && memcmp(given.strides, wanted.strides, sizeof given.strides) == 0;
    return suits ? given : value_access(store_as(lowering, value, x, dtype), x->rank);
}

/* The operation that found the distinct values which the node reads. The node takes x from it too. */
static Operation *search_of(Lowering *lowering, const GraphNode *node) {
    return row_major_argument(lowering, node, 1).buffer->writers->operation;
}

/* The result is row-major. */
static Buffer *add_call(Lowering *lowering, const GraphNode *node) {
    if (node_calls(node, ROUTINE_DISTINCT_COUNT))
        return search_of(lowering, node)->operands[SEARCH_SUMMARY].buffer;
    if (node_calls(node, ROUTINE_DISTINCT_PLACES))
        return lower_places(lowering->operations, node, search_of(lowering, node));
    Access inputs[CALL_MAX_ARGUMENTS];
    DType dtype = node->dtype;
    for (int i = 0; i < node->argument_count; i++) {
        Access argument = row_major_argument(lowering, node, i);
        inputs[i] = in_whole(argument.buffer, argument.offset, node_elements(node->arguments[i]));
        dtype = takes_any_dtype(node, i) ? argument.buffer->dtype : dtype;
    }
    Access result = in_whole(buffer_new(lowering->arena, dtype, node_elements(node)), 0, node_elements(node));
    Operation call = {.engine = ENGINE_CALL, .node = node, .input_count = node->argument_count};
    Operation *added = operations_add(lowering->operations, call, inputs, result);
    if (node_calls(node, ROUTINE_DISTINCT))
        add_summary(lowering->arena, added);
    return result.buffer;
}

Value *lower_call(Lowering *lowering, const GraphNode *node) {
    Access result = row_major(add_call(lowering, node), node);
    return value_load(&lowering->values, &result, node->rank);
}
