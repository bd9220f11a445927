#include "graph/schedule/lower/by_kind.h"

/* Its steps get 16-bit floats widened, and so keep their states in float32. */
Value *lower_loop(Lowering *lowering, const GraphNode *node) {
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
