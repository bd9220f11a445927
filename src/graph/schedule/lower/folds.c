/* The kinds that fold an axis or run along it: Reduce, Contract, Scan and Sort. */
#include "graph/schedule/lower/by_kind.h"
#include "graph/schedule/weights.h"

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

Value *lower_reduce(Lowering *lowering, const GraphNode *node) {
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

Value *lower_contract(Lowering *lowering, const GraphNode *node) {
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

Value *lower_scan(Lowering *lowering, const GraphNode *node) {
    Access x = argument_access(lowering, node, 0, DTYPE_NONE);
    Operation scan = operation_over(ENGINE_SCAN, node, node);
    scan.whole = 1U << axis_details(node)->axis;
    scan.input_count = 1;
    scan.value_dtype = axis_details(node)->finds_index ? DTYPE_INT64 : dtype_for_folding(node, x.buffer->dtype);
    return produce(lowering, scan, &x);
}

Value *lower_sort(Lowering *lowering, const GraphNode *node) {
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
