#include "graph/schedule/lower/lowering.h"

Operation operation_over(EngineId engine, const GraphNode *node, const GraphNode *shape) {
    Operation operation = {.engine = engine, .node = node, .rank = shape->rank};
    for (int axis = 0; axis < shape->rank; axis++)
        operation.extents[axis] = node_extent(shape, axis);
    return operation;
}

Access row_major(Buffer *buffer, const GraphNode *shape) {
    Access access = {.buffer = buffer};
    int64_t stride = 1;
    for (int axis = shape->rank - 1; axis >= 0; stride *= node_extent(shape, axis--))
        access.strides[axis] = node_extent(shape, axis) > 1 ? stride : 0;
    return access;
}

Access temporary_for(const Lowering *lowering, const GraphNode *node, DType dtype) {
    return row_major(buffer_new(lowering->arena, dtype, node_elements(node)), node);
}

Buffer *literal_buffer(const Lowering *lowering, DType dtype, int64_t elements, const void *data) {
    Buffer *buffer = buffer_new(lowering->arena, dtype, elements);
    buffer->home = HOME_LITERAL;
    buffer->data = data;
    return buffer;
}

void simplify_axes(Operation *map) {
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

void write_value(Lowering *lowering, Value *value, const GraphNode *shape, Access to) {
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

Value *store_as(Lowering *lowering, Value *value, const GraphNode *node, DType dtype) {
    Access buffer = temporary_for(lowering, node, dtype);
    write_value(lowering, value, node, buffer);
    return value_load(&lowering->values, &buffer, node->rank);
}

Access argument_access(Lowering *lowering, const GraphNode *node, int argument, DType dtype) {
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

Access owning_axis(Access access, const GraphNode *shape, int axis) {
    access.own_extent = node_extent(shape, axis);
    access.own_stride = access.strides[axis];
    access.strides[axis] = 0;
    return access;
}

Value *produce(Lowering *lowering, Operation operation, const Access *inputs) {
    Access output = temporary_for(lowering, operation.node, operation.value_dtype);
    operations_add(lowering->operations, operation, inputs, output);
    return value_load(&lowering->values, &output, operation.node->rank);
}

DType dtype_for_folding(const GraphNode *node, DType of_terms) {
    Primitive combine = axis_details(node)->combine;
    bool chooses = combine == PRIMITIVE_MAX || combine == PRIMITIVE_MIN;
    return chooses && dtype_in(of_terms, DTYPES_FLOAT) ? dtype_traits(of_terms)->arithmetic : arithmetic_dtype(node);
}
