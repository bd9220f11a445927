/* The state of a lowering, and the steps that those of all kinds are made of. */
#pragma once

#include "graph/schedule/value.h"

typedef struct {
    const Computation *computation;
    Operations *operations;
    Arena *arena;
    Values values;
    Value **of_node;
    const int *nesting; /* by node: how deep a join lies in the join or the sum that takes its parts, or 0 */
} Lowering;

static inline Value *argument_value(const Lowering *lowering, const GraphNode *node, int argument) {
    return lowering->of_node[node->arguments[argument]->index];
}

static inline DType arithmetic_dtype(const GraphNode *node) {
    return dtype_traits(node->dtype)->arithmetic;
}

static inline bool is_nested(const Lowering *lowering, const GraphNode *node) {
    return lowering->nesting[node->index] > 0;
}

/* An operation that loops over the axes of `shape`. */
Operation operation_over(EngineId engine, const GraphNode *node, const GraphNode *shape);

/* The buffer, seen with the shape of `shape`. */
Access row_major(Buffer *buffer, const GraphNode *shape);

Access temporary_for(const Lowering *lowering, const GraphNode *node, DType dtype);

Buffer *literal_buffer(const Lowering *lowering, DType dtype, int64_t elements, const void *data);

/* Drops a map's axes of extent 1, and joins those that continue one another in every operand. */
void simplify_axes(Operation *map);

/* Adds a map, unless the shape is empty. */
void write_value(Lowering *lowering, Value *value, const GraphNode *shape, Access to);

/* Writes it to a new row-major temporary of the node's shape, and gives a load of that. */
Value *store_as(Lowering *lowering, Value *value, const GraphNode *node, DType dtype);

/* For an engine that takes no formula. DTYPE_NONE accepts the dtype that it has. */
Access argument_access(Lowering *lowering, const GraphNode *node, int argument, DType dtype);

/* Takes an axis out of the operation's loops. */
Access owning_axis(Access access, const GraphNode *shape, int axis);

/* Adds an operation that fills a new buffer with the node's value. */
Value *produce(Lowering *lowering, Operation operation, const Access *inputs);

/* A fold that only chooses among its terms needs no wider dtype than theirs. */
DType dtype_for_folding(const GraphNode *node, DType of_terms);
