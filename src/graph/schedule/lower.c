#include "graph/schedule/lower.h"

#include "graph/kinds/sample.h"
#include "graph/schedule/calls.h"
#include "graph/schedule/fusion.h"
#include "graph/schedule/weights.h"

#include <string.h>

enum { LARGEST_VIEWED_VALUE = 48 }; /* parts; a view copies them all */

typedef struct {
    const Computation *computation;
    Operations *operations;
    Arena *arena;
    Values values;
    Value **of_node;
    const int *nesting; /* by node: how deep a join lies in the join or the sum that takes its parts, or 0 */
} Lowering;

static Value *argument_value(const Lowering *lowering, const GraphNode *node, int argument) {
    return lowering->of_node[node->arguments[argument]->index];
}

static DType arithmetic_dtype(const GraphNode *node) {
    return dtype_traits(node->dtype)->arithmetic;
}

/* An operation that loops over the axes of `shape`. */
static Operation operation_over(EngineId engine, const GraphNode *node, const GraphNode *shape) {
    Operation operation = {.engine = engine, .node = node, .rank = shape->rank};
    for (int axis = 0; axis < shape->rank; axis++)
        operation.extents[axis] = node_extent(shape, axis);
    return operation;
}

static Access row_major(Buffer *buffer, const GraphNode *shape) {
    Access access = {.buffer = buffer};
    int64_t stride = 1;
    for (int axis = shape->rank - 1; axis >= 0; stride *= node_extent(shape, axis--))
        access.strides[axis] = node_extent(shape, axis) > 1 ? stride : 0;
    return access;
}

static Access temporary_for(const Lowering *lowering, const GraphNode *node, DType dtype) {
    return row_major(buffer_new(lowering->arena, dtype, node_elements(node)), node);
}

static Buffer *literal_buffer(const Lowering *lowering, DType dtype, int64_t elements, const void *data) {
    Buffer *buffer = buffer_new(lowering->arena, dtype, elements);
    buffer->home = HOME_LITERAL;
    buffer->data = data;
    return buffer;
}

/* Drops a map's axes of extent 1, and joins those that continue one another in every operand. */
static void simplify_axes(Operation *map) {
    int rank = 0;
    for (int axis = 0; axis < map->rank; axis++) {
        int64_t extent = map->extents[axis];
        if (extent == 1)
            continue;
        bool continues = rank > 0;
        for (int i = 0; continues && i < map->operand_count; i++)
            continues = map->operands[i].strides[rank - 1] == map->operands[i].strides[axis] * extent;
        rank += !continues;
        map->extents[rank - 1] = continues ? map->extents[rank - 1] * extent : extent;
        for (int i = 0; i < map->operand_count; i++)
            map->operands[i].strides[rank - 1] = map->operands[i].strides[axis];
    }
    for (; map->rank > rank; map->rank--)
        for (int i = 0; i < map->operand_count; i++)
            map->operands[i].strides[map->rank - 1] = 0;
}

static void write_value(Lowering *lowering, Value *value, const GraphNode *shape, Access to) {
    if (node_elements(shape) == 0)
        return;
    if (value->kind == VALUE_CONVERSION && value->dtype == to.buffer->dtype)
        value = value->arguments[0];
    Compiled compiled = value_compile(&lowering->values, value, value->dtype, shape->rank);
    Operation map = operation_over(ENGINE_MAP, NULL, shape);
    map.formula = compiled.formula;
    map.input_count = compiled.input_count;
    map.value_dtype = value->dtype;
    map.copies = value->kind == VALUE_LOAD;
    simplify_axes(operations_add(lowering->operations, map, compiled.inputs, to));
}

static Value *store_as(Lowering *lowering, Value *value, const GraphNode *node, DType dtype) {
    Access buffer = temporary_for(lowering, node, dtype);
    write_value(lowering, value, node, buffer);
    return value_load(&lowering->values, &buffer, node->rank);
}

/* For an engine that takes no formula. DTYPE_NONE accepts the dtype that it has. */
static Access argument_access(Lowering *lowering, const GraphNode *node, int argument, DType dtype) {
    Value *value = argument_value(lowering, node, argument);
    dtype = dtype ? dtype : value->dtype;
    if (value->kind == VALUE_CONSTANT) {
        Scalar *element = ARENA_NEW(lowering->arena, Scalar, 1);
        dtype_store(dtype, element, 0, value->constant);
        return (Access){.buffer = literal_buffer(lowering, dtype, 1, element)};
    }
    if (value->kind != VALUE_LOAD || value->dtype != dtype)
        value = store_as(lowering, value, node->arguments[argument], dtype);
    return value_access(value, node->rank);
}

/* Takes an axis out of the operation's loops. */
static Access owning_axis(Access access, const GraphNode *shape, int axis) {
    access.own_extent = node_extent(shape, axis);
    access.own_stride = access.strides[axis];
    access.strides[axis] = 0;
    return access;
}

/* Adds an operation that fills a new buffer with the node's value. */
static Value *produce(Lowering *lowering, Operation operation, const Access *inputs) {
    Access output = temporary_for(lowering, operation.node, operation.value_dtype);
    operations_add(lowering->operations, operation, inputs, output);
    return value_load(&lowering->values, &output, operation.node->rank);
}

static Value *lower_input(Lowering *lowering, const GraphNode *node) {
    int number = source_details(node)->input;
    DType held = lowering->computation->inputs[number].dtype; /* in a loop's body it may be wider than the node's */
    Access access = {.buffer = buffer_new(lowering->arena, held, node_elements(node))};
    access.buffer->home = HOME_INPUT;
    access.buffer->number = number;
    for (int axis = 0; axis < node->rank; axis++)
        access.strides[axis] = node_extent(node, axis) > 1 ? lowering->computation->inputs[number].strides[axis] : 0;
    return value_load(&lowering->values, &access, node->rank);
}

static Value *lower_source(Lowering *lowering, const GraphNode *node) {
    const SourceDetails *details = source_details(node);
    Scalar constant;
    if (node_constant(node, &constant))
        return value_constant(&lowering->values, node->dtype, constant);
    if (details->of == SOURCE_OF_INPUT)
        return lower_input(lowering, node);
    if (details->of == SOURCE_OF_LITERAL) {
        Access access = row_major(literal_buffer(lowering, node->dtype, node_elements(node), details->data), node);
        return value_load(&lowering->values, &access, node->rank);
    }
    g_assert(details->of == SOURCE_OF_IOTA);
    Operation iota = operation_over(ENGINE_IOTA, node, node);
    iota.whole = 1;
    iota.value_dtype = DTYPE_INT64;
    return produce(lowering, iota, NULL);
}

static Value *lower_map(Lowering *lowering, const GraphNode *node) {
    const StepDetails *details = step_details(node);
    Value *arguments[MAX_ARITY] = {0};
    for (int i = 0; i < node->argument_count; i++)
        arguments[i] = argument_value(lowering, node, i);
    DType of = node->arguments[node->argument_count - 1]->dtype;
    return details->primitive == PRIMITIVE_IDENTITY
               ? value_cast(&lowering->values, argument_value(lowering, node, 0), of, node->dtype, details->mode)
               : value_step(&lowering->values, details->primitive, of, arguments);
}

static Value *lower_view(Lowering *lowering, const GraphNode *node) {
    Value *x = argument_value(lowering, node, 0);
    Value *viewed = x->size <= LARGEST_VIEWED_VALUE ? value_view(&lowering->values, x, node) : NULL;
    return viewed ? viewed : value_view(&lowering->values, store_as(lowering, x, node->arguments[0], x->dtype), node);
}

/* The node's own dtype where that loses nothing of its arguments, so that moving them keeps every bit. */
static DType dtype_for_moving(const Lowering *lowering, const GraphNode *node) {
    for (int i = 0; i < node->argument_count; i++)
        if (node->arguments[i]->dtype == node->dtype &&
            !dtype_holds(node->dtype, argument_value(lowering, node, i)->dtype))
            return arithmetic_dtype(node);
    return node->dtype;
}

static bool is_nested(const Lowering *lowering, const GraphNode *node) {
    return lowering->nesting[node->index] > 0;
}

static DType joined_dtype(const Lowering *lowering, const GraphNode *join) {
    for (int i = 0; i < join->argument_count; i++) {
        const GraphNode *part = join->arguments[i];
        DType held =
            is_nested(lowering, part) ? joined_dtype(lowering, part) : argument_value(lowering, join, i)->dtype;
        if (!dtype_holds(join->dtype, held))
            return arithmetic_dtype(join);
    }
    return join->dtype;
}

static void write_parts(Lowering *lowering, const GraphNode *join, Access window) {
    int axis = axis_details(join)->axis;
    for (int i = 0; i < join->argument_count; i++) {
        const GraphNode *part = join->arguments[i];
        if (is_nested(lowering, part))
            write_parts(lowering, part, window);
        else
            write_value(lowering, argument_value(lowering, join, i), part, window);
        window.offset += node_extent(part, axis) * window.strides[axis];
    }
}

static Value *lower_concat(Lowering *lowering, const GraphNode *node) {
    if (is_nested(lowering, node))
        return NULL;
    Access whole = temporary_for(lowering, node, joined_dtype(lowering, node));
    write_parts(lowering, node, whole);
    return value_load(&lowering->values, &whole, node->rank);
}

/* Whether the node sums a join of a few parts along the join's own axis, so that each part can be summed alone. */
static bool sums_across(const GraphNode *node, const GraphNode *join) {
    enum { MOST_PARTS = 4 };
    bool sums = node_is(node, KIND_REDUCE) && node_is(join, KIND_CONCAT) && join->argument_count <= MOST_PARTS &&
                axis_details(node)->combine == PRIMITIVE_ADD &&
                axis_details(node)->axes == 1U << axis_details(join)->axis;
    for (int i = 0; sums && i < join->argument_count; i++)
        sums = !node_is(join->arguments[i], KIND_CONCAT) && node_elements(join->arguments[i]) > 0;
    return sums;
}

/* A join that is only a part of another along a different axis, as in the pad of an image, goes straight into that.
 * One that is only summed is not made at all. */
static const int *find_nesting(const Computation *computation, const bool *needed) {
    const Graph *graph = computation->graph;
    int *nesting = ARENA_NEW(graph->arena, int, graph->count);
    g_autofree int *uses = g_new0(int, graph->count);
    for (int i = 0; i < computation->output_count; i++)
        uses[computation->results[i]->index]++;
    for (int index = graph->count - 1; index >= 0; index--) {
        const GraphNode *node = graph->nodes[index];
        for (int i = 0; needed[index] && i < node->argument_count; i++) {
            const GraphNode *part = node->arguments[i];
            bool nests = node_is(node, KIND_CONCAT) && node_is(part, KIND_CONCAT) &&
                         axis_details(part)->axis != axis_details(node)->axis && nesting[index] < MAX_RANK;
            nesting[part->index] =
                ++uses[part->index] == 1 && (nests || sums_across(node, part)) ? nesting[index] + 1 : 0;
        }
    }
    return nesting;
}

static Formula *plain_epilogue(const Lowering *lowering, const Operation *fold) {
    Formula *epilogue = formula_new(lowering->arena, fold->value_dtype);
    epilogue->result = formula_input(epilogue, fold->input_count);
    return epilogue;
}

/* The terms have the shape of `shape`. */
static Value *fold_terms(Lowering *lowering, const GraphNode *node, const GraphNode *shape, Value *terms,
                         Primitive combine) {
    const AxisDetails *details = axis_details(node);
    DType compute = arithmetic_dtype(node->arguments[0]);
    Compiled prologue = value_compile(&lowering->values, terms, compute, node->rank);
    Operation fold = operation_over(ENGINE_REDUCE, node, shape);
    fold.whole = details->axes;
    fold.formula = prologue.formula;
    fold.input_count = prologue.input_count;
    fold.combine = combine;
    fold.value_dtype = details->finds_index ? DTYPE_INT64 : compute;
    fold.epilogue = plain_epilogue(lowering, &fold);
    return produce(lowering, fold, prologue.inputs);
}

/* Values in the opposite order, with no overflow. */
static Value *reversed_order(Lowering *lowering, Value *x, DType dtype) {
    if (dtype_in(dtype, DTYPES_FLOAT))
        return value_step(&lowering->values, PRIMITIVE_NEG, dtype, &x);
    Value *ones = value_constant(&lowering->values, dtype, dtype == DTYPE_BOOL ? 1 : wrap_integer(dtype, -1));
    return value_step(&lowering->values, PRIMITIVE_XOR, dtype, (Value *[]){x, ones});
}

static Value *sum_parts(Lowering *lowering, const GraphNode *node) {
    const GraphNode *join = node->arguments[0];
    Value *sum = NULL;
    for (int i = 0; i < join->argument_count; i++) {
        Value *part = argument_value(lowering, join, i);
        if (node_elements(join->arguments[i]) > node_elements(node))
            part = fold_terms(lowering, node, join->arguments[i], part, PRIMITIVE_ADD);
        sum = sum ? value_step(&lowering->values, PRIMITIVE_ADD, node->dtype, (Value *[]){sum, part}) : part;
    }
    return sum;
}

static Value *lower_reduce(Lowering *lowering, const GraphNode *node) {
    if (is_nested(lowering, node->arguments[0]))
        return sum_parts(lowering, node);
    const AxisDetails *details = axis_details(node);
    Value *x = argument_value(lowering, node, 0);
    if (details->finds_index && details->combine == PRIMITIVE_MIN)
        return fold_terms(lowering, node, node->arguments[0], reversed_order(lowering, x, node->arguments[0]->dtype),
                          PRIMITIVE_MAX);
    return fold_terms(lowering, node, node->arguments[0], x, details->combine);
}

/* The engine computes a factor as it packs it, if that is a formula of one input in one dtype. */
static bool suits_packing(Compiled factor) {
    return factor.input_count == 1 && formula_is_all_in(factor.formula, factor.formula->compute);
}

static Value *lower_contract(Lowering *lowering, const GraphNode *node) {
    DType compute = arithmetic_dtype(node);
    Operation product = operation_over(ENGINE_CONTRACT, node, node->arguments[0]);
    Value *values[] = {argument_value(lowering, node, 0), argument_value(lowering, node, 1)};
    Compiled factors[2];
    bool is_dot = true;
    for (int axis = 0; axis < node->rank; axis++) {
        int64_t extent = node_extent(node->arguments[1], axis);
        if (extent == 0)
            return value_constant(&lowering->values, node->dtype, 0);
        is_dot &= extent == product.extents[axis];
        product.extents[axis] = MAX(product.extents[axis], extent);
    }
    for (int i = 0; i < 2; i++)
        factors[i] = value_compile(&lowering->values, values[i], compute, node->rank);
    if (is_dot && !(suits_packing(factors[0]) && suits_packing(factors[1])))
        return fold_terms(lowering, node, node->arguments[0],
                          value_step(&lowering->values, PRIMITIVE_MUL, compute, values), PRIMITIVE_ADD);
    const bool sums_one_axis =
        __builtin_popcount(axis_details(node)->axes) == 1; /* a convolution wants plain factors */
    Access *inputs = ARENA_NEW(lowering->arena, Access, 2);
    product.input_count = 2;
    for (int i = 0; i < 2; i++) {
        if (suits_packing(factors[i]))
            continue;
        if (sums_one_axis && product.input_count == 2 && put_weights_first(lowering->arena, &factors[i])) {
            inputs = factors[i].inputs;
            product.input_count = factors[i].input_count;
            continue;
        }
        Access stored = argument_access(lowering, node, i, DTYPE_NONE);
        factors[i] =
            value_compile(&lowering->values, value_load(&lowering->values, &stored, node->rank), compute, node->rank);
    }
    product.whole = axis_details(node)->axes;
    product.formula = factors[0].formula;
    product.right = factors[1].formula;
    inputs[1] = factors[1].inputs[0];
    inputs[0] = factors[0].inputs[0];
    product.value_dtype = compute;
    product.epilogue = plain_epilogue(lowering, &product);
    return produce(lowering, product, inputs);
}

/* A fold that only chooses among its terms needs no wider dtype than theirs. */
static DType dtype_for_folding(const GraphNode *node, DType of_terms) {
    Primitive combine = axis_details(node)->combine;
    bool chooses = combine == PRIMITIVE_MAX || combine == PRIMITIVE_MIN;
    return chooses && dtype_in(of_terms, DTYPES_FLOAT) ? dtype_traits(of_terms)->arithmetic : arithmetic_dtype(node);
}

static Value *lower_scan(Lowering *lowering, const GraphNode *node) {
    Access x = argument_access(lowering, node, 0, DTYPE_NONE);
    Operation scan = operation_over(ENGINE_SCAN, node, node);
    scan.whole = 1U << axis_details(node)->axis;
    scan.input_count = 1;
    scan.value_dtype = axis_details(node)->finds_index ? DTYPE_INT64 : dtype_for_folding(node, x.buffer->dtype);
    return produce(lowering, scan, &x);
}

static Value *lower_sort(Lowering *lowering, const GraphNode *node) {
    int axis = axis_details(node)->axis;
    /* NaN comes last in a sort, so the least is no minimum. */
    if (node_extent(node, axis) == 1 && axis_details(node)->descending)
        return fold_terms(lowering, node, node->arguments[0], argument_value(lowering, node, 0), PRIMITIVE_MAX);
    Access x = owning_axis(argument_access(lowering, node, 0, DTYPE_NONE), node->arguments[0], axis);
    Operation sort = operation_over(ENGINE_SORT, node, node);
    sort.whole = 1U << axis;
    sort.input_count = 1;
    sort.value_dtype = DTYPE_INT64;
    return produce(lowering, sort, &x);
}

static Access index_access(Lowering *lowering, const GraphNode *node) {
    return argument_access(lowering, node, 1,
                           argument_value(lowering, node, 1)->dtype == DTYPE_INT32 ? DTYPE_INT32 : DTYPE_INT64);
}

static Value *lower_gather(Lowering *lowering, const GraphNode *node) {
    Access table = argument_access(lowering, node, 0, DTYPE_NONE);
    Access indices = index_access(lowering, node);
    Operation gather = operation_over(ENGINE_GATHER, node, node);
    gather.input_count = 2;
    gather.value_dtype = table.buffer->dtype;
    return produce(lowering, gather,
                   (Access[]){owning_axis(table, node->arguments[0], axis_details(node)->axis), indices});
}

static DType dtype_for_scattering(const Lowering *lowering, const GraphNode *node) {
    DType base = argument_value(lowering, node, 0)->dtype, updates = argument_value(lowering, node, 2)->dtype;
    if (axis_details(node)->combine != PRIMITIVE_IDENTITY)
        return dtype_for_folding(node, base == updates ? base : node->dtype);
    return base == updates ? base : dtype_for_moving(lowering, node);
}

/* A scatter that combines computes its updates as it goes, if they are a formula of one input. */
static Access updates_access(Lowering *lowering, Operation *scatter) {
    const GraphNode *node = scatter->node;
    Value *updates = argument_value(lowering, node, 2);
    bool is_ready = updates->kind == VALUE_LOAD && updates->dtype == scatter->value_dtype;
    if (!is_ready && axis_details(node)->combine != PRIMITIVE_IDENTITY && node->dtype != DTYPE_BOOL) {
        Compiled prologue = value_compile(&lowering->values, updates, scatter->value_dtype, node->rank);
        if (prologue.input_count == 1) {
            scatter->formula = prologue.formula;
            return prologue.inputs[0];
        }
    }
    return argument_access(lowering, node, 2, scatter->value_dtype);
}

/* It updates a copy of the base, which is its third input as well as its output. */
static Value *lower_scatter(Lowering *lowering, const GraphNode *node) {
    int axis = axis_details(node)->axis;
    int64_t index_count = node_extent(node->arguments[1], axis);
    Operation scatter = operation_over(ENGINE_SCATTER, node, node);
    scatter.extents[axis] = index_count == 1 ? node_extent(node->arguments[2], axis) : index_count;
    if (scatter.extents[axis] == 0)
        return argument_value(lowering, node, 0);
    scatter.whole = 1U << axis;
    scatter.input_count = 3;
    scatter.value_dtype = dtype_for_scattering(lowering, node);
    Access updates = updates_access(lowering, &scatter);
    Access indices = index_access(lowering, node);
    Value *copy = store_as(lowering, argument_value(lowering, node, 0), node, scatter.value_dtype);
    Access table = owning_axis(value_access(copy, node->rank), node, axis);
    operations_add(lowering->operations, scatter, (Access[]){updates, indices, table}, table);
    return copy;
}

/* The axes that it reads come after the result's, and only the table moves along them. */
static Value *lower_sample(Lowering *lowering, const GraphNode *node) {
    const Readings *readings = &sample_details(node)->readings;
    Operation sample = operation_over(ENGINE_SAMPLE, node, node);
    sample.input_count = node->argument_count;
    sample.value_dtype = arithmetic_dtype(node);
    DType held = argument_value(lowering, node, 0)->dtype;
    bool is_readable = dtype_in(held, DTYPES_FLOAT) && dtype_holds(sample.value_dtype, held);
    Access inputs[1 + SAMPLE_MAX_COORDINATES];
    for (int i = 0; i < node->argument_count; i++)
        inputs[i] = argument_access(lowering, node, i, i == 0 && is_readable ? held : sample.value_dtype);
    /* Working out a point in several axes takes long, so a tile keeps all the channels that share it. */
    for (int axis = 0; readings->count > 1 && axis < node->rank; axis++) {
        bool is_shared = true;
        for (int i = 1; i < node->argument_count; i++)
            is_shared &= inputs[i].strides[axis] == 0;
        sample.whole |= (AxisSet)is_shared << axis;
    }
    for (const AxisReading *reading = readings->axes; reading < readings->axes + readings->count; reading++) {
        inputs[0].strides[sample.rank] = inputs[0].strides[reading->axis];
        inputs[0].strides[reading->axis] = 0;
        sample.whole |= 1U << sample.rank;
        sample.extents[sample.rank++] = node_extent(node->arguments[0], reading->axis);
    }
    return produce(lowering, sample, inputs);
}

static Access row_major_argument(Lowering *lowering, const GraphNode *node, int argument) {
    const GraphNode *x = node->arguments[argument];
    Value *value = argument_value(lowering, node, argument);
    DType dtype = call_takes_any_dtype(node, argument) ? value->dtype : x->dtype;
    Access given = value->kind == VALUE_LOAD ? value_access(value, x->rank) : (Access){0}, wanted = row_major(NULL, x);
    bool suits =
        given.buffer && value->dtype == dtype && memcmp(given.strides, wanted.strides, sizeof given.strides) == 0;
    return suits ? given : value_access(store_as(lowering, value, x, dtype), x->rank);
}

static Value *lower_call(Lowering *lowering, const GraphNode *node) {
    Access arguments[CALL_MAX_ARGUMENTS];
    for (int i = call_first_operand(node); i < node->argument_count; i++)
        arguments[i] = row_major_argument(lowering, node, i);
    Access result = row_major(call_lower(lowering->operations, node, arguments), node);
    return value_load(&lowering->values, &result, node->rank);
}

/* Its steps get 16-bit floats widened, and so keep their states in float32. */
static Value *lower_loop(Lowering *lowering, const GraphNode *node) {
    Access *inputs = ARENA_NEW(lowering->arena, Access, node->argument_count);
    for (int i = 0; i < node->argument_count; i++) {
        const GraphNode *x = node->arguments[i];
        Value *value = argument_value(lowering, node, i);
        DType dtype = dtype_in(x->dtype, DTYPES_HALF) ? DTYPE_FLOAT32 : x->dtype;
        bool suits = i > 0 && value->kind == VALUE_LOAD && value->dtype == dtype;
        inputs[i] = value_access(suits ? value : store_as(lowering, value, x, dtype), x->rank);
    }
    Operation loop = {.engine = ENGINE_LOOP,
                      .node = node,
                      .input_count = node->argument_count,
                      .value_dtype = arithmetic_dtype(node)};
    return produce(lowering, loop, inputs);
}

/* Each is for a node with at least one element. */
static Value *(*const lowerings[KIND_COUNT])(Lowering *, const GraphNode *) = {
    [KIND_SOURCE] = lower_source,   [KIND_MAP] = lower_map,       [KIND_VIEW] = lower_view,
    [KIND_CONCAT] = lower_concat,   [KIND_REDUCE] = lower_reduce, [KIND_CONTRACT] = lower_contract,
    [KIND_SCAN] = lower_scan,       [KIND_SORT] = lower_sort,     [KIND_GATHER] = lower_gather,
    [KIND_SCATTER] = lower_scatter, [KIND_CALL] = lower_call,     [KIND_SAMPLE] = lower_sample,
    [KIND_LOOP] = lower_loop,
};

static Access write_result(Lowering *lowering, int number, Home home) {
    const GraphNode *result = lowering->computation->results[number];
    DType dtype = lowering->computation->outputs[number].dtype;
    Access output = temporary_for(lowering, result, dtype);
    output.buffer->home = home;
    output.buffer->number = number;
    Value *value = value_cast(&lowering->values, lowering->of_node[result->index], result->dtype, dtype, CAST_ROUND);
    write_value(lowering, value, result, output);
    return output;
}

static void fill_sink(Lowering *lowering, const Sink *sink, int first) {
    const GraphNode *shape = lowering->computation->results[first];
    if (node_elements(shape) == 0)
        return;
    Access inputs[SINK_MAX_RESULTS], numbering = temporary_for(lowering, shape, DTYPE_UINT8);
    for (int i = 0; i < sink->result_count; i++)
        inputs[i] = write_result(lowering, first + i, HOME_WORKSPACE);
    numbering.buffer->home = HOME_NONE;
    Operation operation = operation_over(ENGINE_SINK, NULL, shape);
    operation.sink = sink;
    operation.input_count = sink->result_count;
    simplify_axes(operations_add(lowering->operations, operation, inputs, numbering));
}

static void lower_node(Lowering *lowering, const GraphNode *node, bool is_stored) {
    Value *value = node_elements(node) == 0 ? value_constant(&lowering->values, node->dtype, 0)
                                            : lowerings[node->kind->id](lowering, node);
    lowering->of_node[node->index] =
        is_stored && value->arity > 0 ? store_as(lowering, value, node, value->dtype) : value;
}

void lower_graph(const Computation *computation, Operations *operations) {
    const Graph *graph = computation->graph;
    const bool *needed = graph_needed(graph, computation->results, computation->output_count);
    const bool *stored = fusion_choose_stored(computation, needed);
    Lowering lowering = {.computation = computation,
                         .operations = operations,
                         .arena = graph->arena,
                         .nesting = find_nesting(computation, needed),
                         .values.arena = graph->arena,
                         .of_node = ARENA_NEW(graph->arena, Value *, graph->count)};
    for (int index = 0; index < graph->count; index++)
        if (needed[index])
            lower_node(&lowering, graph->nodes[index], stored[index]);
    const Sink *sink = computation->sinks;
    for (int number = 0; number < computation->output_count; number += sink ? sink++->result_count : 1)
        if (sink)
            fill_sink(&lowering, sink, number);
        else
            write_result(&lowering, number, HOME_OUTPUT);
}
