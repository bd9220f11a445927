/* A call takes its operands whole, and is a stage of its own. Only the places of distinct values are found by tiles. */
#include "graph/schedule/calls.h"

#include "kernels/kernels.h"
#include "kernels/map/nest.h"
#include "kernels/select/compact.h"
#include "kernels/select/distinct.h"

/* The operands of a search for distinct values. The summary is their count and, if it has room, a guide. */
enum { X, VALUES, SUMMARY, PART_OF_X, PLACES };

static Access in_whole(Buffer *buffer, int64_t offset, int64_t elements) {
    return (Access){.buffer = buffer, .offset = offset, .own_extent = elements, .own_stride = 1};
}

static void add_summary(Arena *arena, Operation *search) {
    Access operands[] = {search->operands[X], search->operands[VALUES],
                         in_whole(buffer_new(arena, DTYPE_INT64, 1), 0, 1)};
    search->operands = arena_copy(arena, operands, sizeof operands);
    search->operand_count = G_N_ELEMENTS(operands);
    buffer_add_writer(arena, operands[SUMMARY].buffer, search);
}

static Buffer *lower_places(Operations *operations, const GraphNode *node, Operation *search) {
    int64_t count = node_elements(node);
    Access *summary = &search->operands[SUMMARY], x = search->operands[X];
    summary->own_extent = summary->buffer->elements = 1 + distinct_guide_size(count);
    Access inputs[] = {x, search->operands[VALUES], *summary, {x.buffer, x.offset, .strides = {count > 1}}};
    Access places = {buffer_new(operations->arena, DTYPE_INT64, count), .strides = {count > 1}};
    Operation operation = {.engine = ENGINE_CALL, .node = node, .rank = 1, .extents = {count}, .input_count = PLACES};
    operations_add(operations, operation, inputs, places);
    return places.buffer;
}

Buffer *call_lower(Operations *operations, const GraphNode *node, const Access *arguments) {
    if (node_calls(node, ROUTINE_DISTINCT_COUNT))
        return arguments[1].buffer->writers->operation->operands[SUMMARY].buffer;
    if (node_calls(node, ROUTINE_DISTINCT_PLACES))
        return lower_places(operations, node, arguments[1].buffer->writers->operation);
    Access inputs[CALL_MAX_ARGUMENTS];
    for (int i = 0; i < node->argument_count; i++)
        inputs[i] = in_whole(arguments[i].buffer, arguments[i].offset, node_elements(node->arguments[i]));
    DType dtype = node_calls(node, ROUTINE_COMPACT) ? arguments[0].buffer->dtype : node->dtype;
    Access result = in_whole(buffer_new(operations->arena, dtype, node_elements(node)), 0, node_elements(node));
    Operation *added = operations_add(
        operations, (Operation){.engine = ENGINE_CALL, .node = node, .input_count = node->argument_count}, inputs,
        result);
    if (node_calls(node, ROUTINE_DISTINCT))
        add_summary(operations->arena, added);
    return result.buffer;
}

typedef struct {
    Operation operation; /* with its tile's extents */
    int threads;
    const Distinct *distinct;
    const SuppressionKernels *suppression;
} Caller;

Prepared call_prepare(Arena *arena, const Operation *operation, Isa isa, int threads) {
    const GraphNode *node = operation->node, *x = node->arguments[0];
    Caller *caller = arena_copy(arena, &(Caller){.operation = *operation, .threads = threads}, sizeof *caller);
    if (node_calls(node, ROUTINE_COMPACT))
        return (Prepared){caller, .scratch_bytes = 0};
    if (node_calls(node, ROUTINE_SUPPRESS)) {
        caller->suppression = FIND_KERNELS(SuppressionKernels, DTYPE_FLOAT64, isa);
        return (Prepared){caller, .scratch_bytes = size_multiply((size_t)node_elements(node),
                                                                 SUPPRESSION_SCRATCH_PER_BOX * sizeof(double))};
    }
    caller->distinct =
        distinct_new(arena, &(DistinctPass){x->dtype, node_elements(x), call_details(node)->nan_rule}, isa, threads);
    return (Prepared){caller, .scratch_bytes =
                                  node_calls(node, ROUTINE_DISTINCT) ? distinct_scratch_bytes(caller->distinct) : 0};
}

static void run_distinct(const Caller *caller, void *const *operands, void *scratch) {
    int64_t *summary = operands[SUMMARY];
    *summary = distinct_run(caller->distinct, operands[VALUES], operands[X], scratch);
    if (caller->operation.operands[SUMMARY].own_extent > 1)
        distinct_write_guide(caller->distinct, summary + 1, operands[VALUES], *summary, operands[X]);
}

/* A stage may have cut its one axis into several, of which the first has neighbouring elements. */
static void run_places(const Caller *caller, void *const *operands, void *scratch G_GNUC_UNUSED) {
    const Operation *tile = &caller->operation;
    const DistinctValues found = {operands[X], operands[VALUES], (const int64_t *)operands[SUMMARY] + 1};
    int64_t first = ((char *)operands[PART_OF_X] - (char *)operands[X]) / dtype_size(tile->operands[X].buffer->dtype);
    for (int64_t run = 0, runs = box_volume(tile->rank - 1, tile->extents + 1); run < runs; run++) {
        int64_t position[MAP_MAX_RANK], rest = run;
        for (int axis = 1; axis < tile->rank; rest /= tile->extents[axis++])
            position[axis] = rest % tile->extents[axis];
        distinct_find_places(
            caller->distinct,
            (int64_t *)operands[PLACES] + box_offset(1, tile->rank, tile->operands[PLACES].strides, position), &found,
            first + box_offset(1, tile->rank, tile->operands[PART_OF_X].strides, position), tile->extents[0]);
    }
}

static void run_suppress(const Caller *caller, void *const *operands, void *scratch) {
    const GraphNode *node = caller->operation.node;
    caller->suppression->suppress(operands[1], operands[0], node_elements(node), suppression_rule(node), scratch);
}

static void run_compact(const Caller *caller, void *const *operands, void *scratch G_GNUC_UNUSED) {
    const Buffer *result = operation_output(&caller->operation)->buffer;
    int64_t rows = node_extent(caller->operation.node, 0);
    compact_rows(operands[2], operands[0], operands[1], rows,
                 (size_t)(result->elements / rows * dtype_size(result->dtype)), caller->threads);
}

bool call_run(const void *engine, EngineCall *call) {
    static void (*const routines[ROUTINE_COUNT])(const Caller *, void *const *,
                                                 void *) = {[ROUTINE_DISTINCT] = run_distinct,
                                                            [ROUTINE_DISTINCT_PLACES] = run_places,
                                                            [ROUTINE_SUPPRESS] = run_suppress,
                                                            [ROUTINE_COMPACT] = run_compact};
    routines[call_details(call->operation->node)->routine](engine, call->operands, call->scratch);
    return true;
}
