/* A node's value while it is not stored: an expression whose leaves are constants and strided loads. Maps grow it,
 * views change its strides, and it becomes a formula of the operation that needs it. */
#pragma once

#include "graph/schedule/operation.h"

typedef enum { VALUE_LOAD, VALUE_CONSTANT, VALUE_STEP, VALUE_CONVERSION } ValueKind;

typedef struct Value Value;
struct Value {
    ValueKind kind;
    DType dtype; /* holds it exactly. That need not be its node's: a cast that may be left out is. */
    int64_t serial;
    int size; /* its parts, with a shared one counted each time; it saturates */

    /* Its last stride is that of the node's last axis, whatever the rank, so broadcasting changes nothing. */
    const Access *load;
    Scalar constant;
    Primitive primitive;
    DType compute;
    int arity;
    Value *arguments[MAX_ARITY];

    /* Notes of the latest walk over it. */
    int64_t walk;
    Value *viewed;
    int operand;
    const Term *term, *converted;
};

typedef struct {
    Arena *arena;
    int64_t clock; /* numbers values and walks */
} Values;

/* The access has the strides of `rank` axes. */
Value *value_load(Values *values, const Access *access, int rank);

/* The reverse, for a load. */
Access value_access(const Value *load, int rank);

/* It is held in `dtype` if that is exact, and otherwise in the arithmetic dtype. */
Value *value_constant(Values *values, DType dtype, Scalar constant);

/* For the arguments of a node of dtype `of`. */
Value *value_step(Values *values, Primitive primitive, DType of, Value *const *arguments);

/* For the value of a node of dtype `of`. */
Value *value_cast(Values *values, Value *x, DType of, DType to, CastMode mode);

/* The view node's value, from its argument's. NULL for a reshape that strides cannot say. */
Value *value_view(Values *values, Value *x, const GraphNode *view);

/* A formula, and the accesses of its inputs. */
typedef struct {
    Formula *formula;
    Access *inputs;
    int input_count;
} Compiled;

/* The formula's result has `dtype`, and the accesses have `rank` axes. */
Compiled value_compile(Values *values, Value *value, DType dtype, int rank);
