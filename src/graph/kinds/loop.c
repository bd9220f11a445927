#include "graph/kinds/loop.h"

#include "graph/draft.h"
#include "graph/naive.h"
#include "graph/variance/looped.h"

#include <string.h>

enum { ALIGNMENT = 64 };

static Tensor tensor_like(DType dtype, const GraphNode *node) {
    int64_t extents[MAX_RANK];
    for (int axis = 0; axis < node->rank; axis++)
        extents[axis] = node_extent(node, axis);
    return tensor_row_major(dtype, node->rank, extents);
}

static Tensor one_row(Tensor sequence) {
    sequence.rank--;
    memmove(sequence.shape, sequence.shape + 1, (size_t)sequence.rank * sizeof(int64_t));
    memmove(sequence.strides, sequence.strides + 1, (size_t)sequence.rank * sizeof(int64_t));
    return sequence;
}

LoopBody loop_body(Arena *arena, const GraphNode *node, const Tensor *arguments) {
    const LoopDetails *loop = loop_details(node);
    int states = loop->state_count, count = states + node->argument_count - 1;
    Tensor *inputs = ARENA_NEW(arena, Tensor, count);
    int64_t *pitches = ARENA_NEW(arena, int64_t, node->argument_count);
    for (int i = 0; i < states; i++)
        inputs[i] = tensor_like(arguments[0].dtype, loop->results[i]);
    for (int i = 1; i < node->argument_count; i++) {
        inputs[states + i - 1] = i <= loop->sequence_count ? one_row(arguments[i]) : arguments[i];
        pitches[i] = i <= loop->sequence_count ? arguments[i].strides[0] * dtype_size(arguments[i].dtype) : 0;
    }
    Graph *body = arena_copy(arena, loop->body, sizeof *body);
    body->arena = arena;
    return (LoopBody){node, {body, inputs, count, loop->results, inputs, states, NULL}, pitches};
}

size_t loop_tensor_bytes(const LoopBody *body) {
    return (size_t)(body->computation.input_count + body->computation.output_count) * sizeof(Tensor);
}

/* Returns where the row ends. */
static char *place_states(Tensor *states, int count, char *row) {
    for (int i = 0; i < count; row += tensor_bytes(&states[i++]))
        states[i].data = row;
    return row;
}

void loop_run(const LoopBody *body, const Evaluation *evaluation, void *const *data, Tensor *tensors, void *workspace) {
    const Computation *step = &body->computation;
    int states = step->output_count, arguments = body->node->argument_count;
    Tensor *inputs = memcpy(tensors, step->inputs, (size_t)step->input_count * sizeof(Tensor));
    Tensor *outputs = memcpy(tensors + step->input_count, step->outputs, (size_t)states * sizeof(Tensor));
    char *row = data[arguments];
    place_states(inputs, states, data[0]);
    for (int64_t time = 0; time < node_extent(body->node, 0); time++) {
        for (int i = 1; i < arguments; i++)
            inputs[states + i - 1].data = (char *)data[i] + time * body->pitches[i];
        row = place_states(outputs, states, row);
        evaluation->run(evaluation, inputs, outputs, workspace, NULL);
        for (int i = 0; i < states; i++)
            inputs[i].data = outputs[i].data;
    }
}

static Tensor allocated_like(Arena *arena, const GraphNode *node) {
    Tensor tensor = tensor_like(node->dtype, node);
    tensor.data = arena_alloc(arena, tensor_bytes(&tensor));
    return tensor;
}

/* All at its first element. Between the steps, values are rounded to their dtype. */
static bool naive(const NaiveStep *step, int64_t first, G_GNUC_UNUSED int64_t end) {
    const GraphNode *node = step->node;
    if (first > 0)
        return true;
    Arena *arena = arena_new();
    Tensor *arguments = ARENA_NEW(arena, Tensor, node->argument_count), result = allocated_like(arena, node);
    void **data = ARENA_NEW(arena, void *, node->argument_count + 1);
    for (int i = 0; i < node->argument_count; i++) {
        const NaiveArray *given = step->arguments[i];
        arguments[i] = allocated_like(arena, node->arguments[i]);
        data[i] = arguments[i].data;
        for (Cursor at = {0}; at.index < tensor_count(&arguments[i]); cursor_advance(&at, given))
            dtype_store(given->dtype, data[i], at.index,
                        naive_get(given, naive_offset(given, at.position, given->rank)));
    }
    data[node->argument_count] = result.data;
    LoopBody body = loop_body(arena, node, arguments);
    const Evaluation *evaluation = naive_evaluation(&body.computation, 1);
    char *block = arena_alloc(arena, evaluation->workspace_bytes + ALIGNMENT);
    loop_run(&body, evaluation, data, arena_alloc(arena, loop_tensor_bytes(&body)),
             block + -(uintptr_t)block % ALIGNMENT);
    for (int64_t index = 0; index < node_elements(node); index++)
        naive_set(step->result, index, dtype_load(node->dtype, result.data, index));
    arena_free(arena);
    return true;
}

static double operations(const GraphNode *node) {
    const LoopDetails *loop = loop_details(node);
    return (double)node_extent(node, 0) * loop->operations;
}

static const Kind kind = {KIND_LOOP, naive, estimate_loop, operations, .computes = true};

/* The step is first made in the graph itself, on stand-ins that are inputs with negative numbers. What depends on them
 * is then copied to the body, and nothing needs the originals. */
typedef struct {
    Graph *graph, *body;
    const Loop *loop;
    const GraphNode **copies; /* by index in the graph */
    const GraphNode **arguments;
    int argument_count;
} Parting;

static bool is_concrete(const GraphNode *node) {
    for (int axis = 0; axis < node->rank; axis++)
        if (!dim_is_constant(node->dims[axis], NULL))
            return false;
    return true;
}

static bool check_operands(Graph *graph, const Loop *loop) {
    int count = loop->state_count + loop->sequence_count;
    if (!graph_accepts(graph, loop->operands, count))
        return false;
    bool suits = loop->state_count > 0 && loop->sequence_count > 0;
    for (int i = 0; suits && i < count; i++) {
        const GraphNode *x = loop->operands[i];
        suits = is_concrete(x) && x->rank < MAX_RANK && dtype_in(x->dtype, DTYPES_FLOAT) &&
                (i < loop->state_count
                     ? x->dtype == loop->operands[0]->dtype
                     : x->rank > 0 && node_extent(x, 0) == node_extent(loop->operands[loop->state_count], 0));
    }
    return suits ||
           graph_fail(graph, STATUS_UNSUPPORTED, "a loop needs float states of one dtype, and sequences of one length");
}

static const GraphNode *shared_input(Parting *parting, const GraphNode *node) {
    Scalar constant;
    if (node_constant(node, &constant))
        return graph_copy(parting->body, node, NULL);
    if (node->rank > MAX_RANK || !is_concrete(node))
        return graph_fail(parting->body, STATUS_UNSUPPORTED, "a loop cannot share a tensor of this shape");
    parting->arguments[parting->argument_count] = node;
    return graph_input(parting->body, parting->loop->state_count + parting->argument_count++ - 1, node->dtype,
                       node->rank, node->dims);
}

static void copy_step(Parting *parting, const GraphNode *const *given, const GraphNode **next) {
    const Graph *graph = parting->graph;
    const Loop *loop = parting->loop;
    const bool *needed = graph_needed(graph, next, loop->state_count);
    bool *varies = ARENA_NEW(graph->arena, bool, graph->count);
    const GraphNode **copies = parting->copies;
    for (int i = 0; i < loop->state_count + loop->sequence_count; i++) {
        copies[given[i]->index] = graph_input(parting->body, i, given[i]->dtype, given[i]->rank, given[i]->dims);
        varies[given[i]->index] = true;
    }
    for (int index = 0; index < graph->count; index++) {
        const GraphNode *node = graph->nodes[index];
        for (int i = 0; needed[index] && i < node->argument_count; i++)
            varies[index] |= varies[node->arguments[i]->index];
        if (!varies[index] || copies[index])
            continue;
        const GraphNode **arguments = ARENA_NEW(graph->arena, const GraphNode *, node->argument_count);
        for (int i = 0; i < node->argument_count; i++) {
            const GraphNode **copy = &copies[node->arguments[i]->index];
            arguments[i] = *copy = *copy ? *copy : shared_input(parting, node->arguments[i]);
        }
        copies[index] = graph_copy(parting->body, node, arguments);
    }
    for (int i = 0; i < loop->state_count; i++)
        next[i] = copies[next[i]->index] ? copies[next[i]->index] : shared_input(parting, next[i]);
}

static const GraphNode *flat(Graph *graph, const GraphNode *x) {
    return graph_reshape(graph, x, 1, (Dim[]){dim_constant(node_elements(x))});
}

/* False if the graph has a fault. */
static bool take_step(Graph *graph, const Loop *loop, const GraphNode **given, const GraphNode **next) {
    for (int i = 0; i < loop->state_count + loop->sequence_count; i++) {
        const GraphNode *x = loop->operands[i];
        int dropped = i >= loop->state_count;
        given[i] = graph_input(graph, -1 - i, x->dtype, x->rank - dropped, x->dims + dropped);
    }
    if (!graph->fault)
        loop->step(loop->context, given, next);
    for (int i = 0; i < loop->state_count && !graph->fault; i++)
        if (graph_check_alike(graph, "a loop's state", given[i], next[i]))
            next[i] = graph_broadcast(graph, next[i], given[i]->rank, given[i]->dims);
    return !graph->fault;
}

static const GraphNode *add_loop(Graph *graph, const Loop *loop) {
    int states = loop->state_count;
    const GraphNode **given = ARENA_NEW(graph->arena, const GraphNode *, states + loop->sequence_count);
    const GraphNode **next = ARENA_NEW(graph->arena, const GraphNode *, states);
    if (!check_operands(graph, loop) || !take_step(graph, loop, given, next))
        return NULL;
    Parting parting = {graph,
                       graph_new(graph->dims, graph->constraints),
                       loop,
                       ARENA_NEW(graph->arena, const GraphNode *, graph->count),
                       ARENA_NEW(graph->arena, const GraphNode *, graph->count + 1),
                       1 + loop->sequence_count};
    for (int i = 0; i < loop->sequence_count; i++)
        parting.arguments[1 + i] = loop->operands[states + i];
    copy_step(&parting, given, next);
    if (parting.body->fault)
        return graph_fail(graph, parting.body->status, "%s", parting.body->fault);
    for (int i = 0; i < states; i++)
        given[i] = flat(graph, loop->operands[i]);
    const GraphNode *start = parting.arguments[0] = graph_concat(graph, given, states, 0);
    if (!start)
        return NULL;
    LoopDetails details = {parting.body, next, states, loop->sequence_count,
                           graph_operations(parting.body, next, states)};
    return graph_add(graph, &(Draft){&kind,
                                     start->dtype,
                                     2,
                                     {loop->operands[states]->dims[0], start->dims[0]},
                                     parting.arguments,
                                     parting.argument_count,
                                     &details,
                                     sizeof details});
}

void graph_loop(Graph *graph, const Loop *loop, const GraphNode **histories) {
    const GraphNode *rows = add_loop(graph, loop);
    memset(histories, 0, (size_t)loop->state_count * sizeof *histories);
    for (int64_t i = 0, start = 0; rows && i < loop->state_count; start += node_elements(loop->operands[i++])) {
        const GraphNode *state = loop->operands[i];
        Dim dims[MAX_RANK] = {rows->dims[0]};
        memcpy(dims + 1, state->dims, (size_t)state->rank * sizeof(Dim));
        const GraphNode *part =
            graph_slice(graph, rows, 1, dim_constant(start), dim_constant(node_elements(state)), dim_constant(1));
        histories[i] = graph_reshape(graph, part, state->rank + 1, dims);
    }
}
