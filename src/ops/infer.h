/* What an operator's inference function sees: attributes and dimensions, never data. */
#pragma once

#include "ops/problem.h"

typedef struct {
    Problem *problem;
    const void *attrs;
    DimPool *dims;
    Arena *arena; /* for the text of messages */
} InferContext;

/* The input in a required or optional slot; NULL if it is absent. */
const Operand *infer_required_input(const InferContext *context, int slot);
const Operand *infer_optional_input(const InferContext *context, int slot);

/* Writable; NULL if out of range. */
Shape *infer_output(InferContext *context, int index);

/* Each states a constraint, and is false if it cannot hold. The caller then names the operands and the numbers. */
bool infer_equal(InferContext *context, Dim a, Dim b);
bool infer_broadcastable(InferContext *context, Dim a, Dim b);

/* The shape that all inputs broadcast to, as in NumPy. */
bool infer_broadcast_inputs(InferContext *context, Shape *result, GError **error);

/* Runs the operator's inference function, leaving the output shapes in the problem. */
bool infer_shapes(Problem *problem, GError **error);
