/* A built-in operator that is a definition. docs/adding-an-operator.md gives its annotations and decorators. */
#pragma once

#include "lang/trace.h"
#include "ops/graph_op.h"
#include "ops/op.h"

/* Reads the record off the function. A mistake in it aborts. */
const OpDef *built_in_declare(Arena *arena, const char *name, const Signature *function);

/* The rest is between declaration.c and the hooks in built_in.c and hazards.c. */

/* The operator's attributes are an array of these. */
typedef union {
    bool truth;
    int64_t integer;
    long double real;
    Scalar number;
    int choice;
    const char *text;
    DType dtype;
    Integers integers;
    Reals reals;
} AttrField;

/* For OpDef.details. The function's parameters are the inputs, the attributes, and perhaps y_dtype. */
typedef struct {
    const Signature *function;
    bool broadcasts;    /* its one output has the shape that its inputs broadcast to */
    bool keeps_dtypes;  /* it takes 16-bit floats as they are, not in float32 */
    bool takes_y_dtype; /* it is told the dtype that a case asks for */

    /* Inputs whose dtypes differ give float32 if all are among the first set, and one is among the second. */
    DTypeSet mixes, mixes_with;

    int factor; /* for out-of-range: the attribute that multiplies the input, or -1 */
} BuiltIn;

bool built_in_infer(InferContext *context, GError **error);
bool built_in_resolve_dtypes(Problem *problem, GError **error);

void zero_divisor_hazard(const Problem *problem, const Plan *executed, Hazards *hazards);
void out_of_range_hazard(const Problem *problem, const Plan *executed, Hazards *hazards);
