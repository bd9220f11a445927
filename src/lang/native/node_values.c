/* The elements of a node while tracing, which may depend on constants and on integer or bool inputs. */
#include "graph/evaluation.h"
#include "graph/kinds.h"
#include "lang/native/natives.h"

enum { STEPS_PER_NODE = 4, STEPS_PER_ELEMENT = 4, ALIGNMENT = 64 };

/* Up to this many values of a view are picked from all the values of what it shows. */
enum { MOST_PICKED = 1024 };

static bool is_source_of(const GraphNode *node, SourceOf of) {
    return node_is(node, KIND_SOURCE) && source_details(node)->of == of;
}

static int64_t concrete(Tracer *t, Dim dim) {
    return as_int64(t, value_dim(dim));
}

/* Also checks that all about it is concrete. */
static int64_t element_count(Tracer *t, const GraphNode *node) {
    const ViewMap *map = node_is(node, KIND_VIEW) && !view_details(node)->reshapes ? &view_details(node)->map : NULL;
    for (int axis = 0; axis < node->rank; axis++) {
        concrete(t, node->dims[axis]);
        if (map)
            concrete(t, map->axes[axis].step);
    }
    for (int axis = 0; map && axis < node->arguments[0]->rank; axis++)
        concrete(t, map->starts[axis]);
    return node_elements(node);
}

static const InputValues *input_values(Tracer *t, const GraphNode *node) {
    if (dtype_in(node->dtype, DTYPES_STORED_INEXACT) || !t->request || !t->request->read_input)
        throw_unsupported(t,
                          "this needs a value that depends on the data of a %s input, which a trace cannot know; "
                          "use where(), or keep it a tensor",
                          dtype_name(node->dtype));
    int input = source_details(node)->input;
    if (input >= t->input_count) {
        InputValues *inputs = ALLOCATE(t, InputValues, input + 1);
        for (int i = 0; i < t->input_count; i++)
            inputs[i] = t->inputs[i];
        t->inputs = inputs;
        t->input_count = input + 1;
    }
    InputValues *values = &t->inputs[input];
    GError *error = NULL;
    if (!values->tensor && !values->dims && !t->request->read_input(t->request->context, input, values, &error))
        throw_error(t, error);
    return values;
}

static bool only_moves(const GraphNode *node) {
    return node_is(node, KIND_VIEW) ||
           (node_is(node, KIND_MAP) && step_details(node)->primitive == PRIMITIVE_IDENTITY &&
            node->dtype == DTYPE_INT64 && dtype_in(node->arguments[0]->dtype, DTYPES_SIGNED));
}

/* The row-major index in the argument of a node that only moves elements. */
static int64_t index_before(const GraphNode *node, int64_t index) {
    if (!node_is(node, KIND_VIEW) || view_details(node)->reshapes)
        return index;
    const ViewMap *map = &view_details(node)->map;
    const GraphNode *x = node->arguments[0];
    int64_t before = 0;
    for (int own = 0; own < x->rank; own++) {
        int64_t position = map->starts[own].constant, rest = index;
        for (int axis = node->rank - 1; axis >= 0; rest /= node_extent(node, axis--))
            if (map->axes[axis].walks >> own & 1U)
                position += rest % node_extent(node, axis) * map->axes[axis].step.constant;
        before = before * node_extent(x, own) + position;
    }
    return before;
}

/* The same in `origin`, which the node shows. */
static int64_t index_in(Tracer *t, const GraphNode *origin, const GraphNode *node, int64_t index) {
    for (; node != origin; node = node->arguments[0]) {
        spend(t, STEPS_PER_ELEMENT * (1 + node->rank));
        element_count(t, node->arguments[0]);
        index = index_before(node, index);
    }
    return index;
}

/* Of an input or a symbol. This is quick however large the graph, and keeps symbols. */
static Value source_element(Tracer *t, const GraphNode *node, int64_t index) {
    const SourceDetails *source = source_details(node);
    if (source->of == SOURCE_OF_SYMBOL) {
        Value dim = value_dim((Dim){(int64_t)source->whole, source->data});
        return dtype_in(node->dtype, DTYPES_INTEGER) ? dim : open_float(t, dim);
    }
    const InputValues *values = input_values(t, node);
    if (values->tensor)
        return value_of_scalar(node->dtype, tensor_get(values->tensor, index));
    return node->dtype == DTYPE_BOOL ? open_truth(t, value_dim(values->dims[index])) : value_dim(values->dims[index]);
}

static Tensor input_tensor(Tracer *t, const GraphNode *node) {
    const InputValues *values = input_values(t, node);
    if (values->tensor)
        return *values->tensor;
    int64_t extents[GRAPH_MAX_RANK];
    for (int axis = 0; axis < node->rank; axis++)
        extents[axis] = node_extent(node, axis);
    Tensor tensor = tensor_row_major(node->dtype, node->rank, extents);
    tensor.data = allocate(t, tensor_bytes(&tensor));
    for (int64_t i = 0; i < tensor_count(&tensor); i++)
        tensor_set(&tensor, i, concrete(t, values->dims[i]));
    return tensor;
}

/* Checks and pays for each node that is needed, and returns the inputs. */
static const Tensor *prepare(Tracer *t, const Graph *graph, const GraphNode *result) {
    spend(t, STEPS_PER_NODE * (int64_t)graph->count);
    const bool *needed = graph_needed(graph, &result, 1);
    for (int i = 0; i < graph->count; i++)
        if (needed[i] && is_source_of(graph->nodes[i], SOURCE_OF_INPUT))
            input_values(t, graph->nodes[i]);
    Tensor *inputs = ALLOCATE(t, Tensor, t->input_count);
    for (int i = 0; i < graph->count; i++) {
        const GraphNode *node = graph->nodes[i];
        if (!needed[i])
            continue;
        int64_t count = element_count(t, node);
        if (is_source_of(node, SOURCE_OF_SYMBOL))
            throw_open(t, source_element(t, node, 0));
        if (is_source_of(node, SOURCE_OF_INPUT))
            inputs[source_details(node)->input] = input_tensor(t, node);
        spend(t, MIN(count, MOST_STEPS) * STEPS_PER_ELEMENT);
    }
    double operations = graph_operations(graph, &result, 1);
    spend(t, (int64_t)MIN(operations, MOST_STEPS) * STEPS_PER_ELEMENT);
    return inputs;
}

typedef struct {
    const GraphNode *node;
    Arena *scratch;
    Tensor output;
} Computed;

/* The evaluator allocates in a copy of the graph, whose arena is freed at once. */
static void compute(Tracer *t, void *context) {
    Computed *computed = context;
    Graph graph = *t->graph;
    graph.arena = computed->scratch;
    graph.count = computed->node->index + 1;
    const Tensor *inputs = prepare(t, &graph, computed->node);
    Computation computation = {&graph, inputs, t->input_count, &computed->node, &computed->output, 1, NULL};
    const Evaluation *evaluation = naive_evaluation(&computation, 1);
    char *block = arena_alloc(graph.arena, evaluation->workspace_bytes + ALIGNMENT);
    GError *error = NULL;
    if (!evaluation->run(evaluation, inputs, &computed->output, block + -(uintptr_t)block % ALIGNMENT, &error))
        throw_error(t, error);
}

/* They are kept, as a loop often reads them one at a time. */
static const void *computed_elements(Tracer *t, const GraphNode *node) {
    const void *known = g_hash_table_lookup(t->computed, node);
    if (known)
        return known;
    int64_t count = element_count(t, node);
    Computed computed = {.node = graph_reshape(t->graph, node, 1, &(Dim){.constant = count}),
                         .output = tensor_row_major(node->dtype, 1, &count)};
    check_graph(t);
    computed.output.data = allocate(t, tensor_bytes(&computed.output));
    computed.scratch = arena_new();
    const Failure *failure = attempt(t, compute, &computed);
    arena_free(computed.scratch);
    if (failure)
        throw_failure(t, failure);
    g_hash_table_insert(t->computed, (GraphNode *)node, computed.output.data);
    return computed.output.data;
}

Value node_values(Tracer *t, const GraphNode *node) {
    int64_t count = element_count(t, node);
    if (count > MOST_ITEMS)
        throw_unsupported(t, "this reads too many values while tracing; the limit is %d", MOST_ITEMS);
    const GraphNode *source = node;
    for (; only_moves(source); source = source->arguments[0])
        spend(t, 1);
    bool shown = is_source_of(source, SOURCE_OF_INPUT) || is_source_of(source, SOURCE_OF_SYMBOL);
    if (!shown && (count > MOST_PICKED || element_count(t, source) > MOST_ITEMS))
        source = node;
    const void *computed = shown || !count ? NULL : computed_elements(t, source);
    Value values = list_new(t, VALUE_LIST, NULL, 0);
    for (int64_t i = 0; i < count; i++) {
        int64_t index = index_in(t, source, node, i);
        list_append(t, values.list,
                    computed ? value_of_scalar(source->dtype, dtype_load(source->dtype, computed, index))
                             : source_element(t, source, index));
    }
    return values;
}
