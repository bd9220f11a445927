/* The kinds that reach into a table: Gather, Scatter and Sample. */
#include "graph/kinds/sample.h"
#include "graph/schedule/lower/by_kind.h"

static Access index_access(Lowering *lowering, const GraphNode *node) {
    return argument_access(lowering, node, 1,
                           argument_value(lowering, node, 1)->dtype == DTYPE_INT32 ? DTYPE_INT32 : DTYPE_INT64);
}

Value *lower_gather(Lowering *lowering, const GraphNode *node) {
    Access table = argument_access(lowering, node, 0, DTYPE_NONE);
    Access indices = index_access(lowering, node);
    Operation gather = operation_over(ENGINE_GATHER, node, node);
    gather.input_count = 2;
    gather.value_dtype = table.buffer->dtype;
    return produce(lowering, gather,
                   (Access[]){owning_axis(table, node->arguments[0], axis_details(node)->axis), indices});
}

/* The node's own dtype where that loses nothing of its arguments, so that moving them keeps every bit. */
static DType dtype_for_moving(const Lowering *lowering, const GraphNode *node) {
    for (int i = 0; i < node->argument_count; i++)
        if (node->arguments[i]->dtype == node->dtype &&
            !dtype_holds(node->dtype, argument_value(lowering, node, i)->dtype))
            return arithmetic_dtype(node);
    return node->dtype;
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
Value *lower_scatter(Lowering *lowering, const GraphNode *node) {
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
Value *lower_sample(Lowering *lowering, const GraphNode *node) {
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
