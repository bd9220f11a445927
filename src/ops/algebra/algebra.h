/* What the tensor algebra operators share: attributes, dtypes, and the term `scale * op(input)`. */
#pragma once

#include "ops/algebra/modes.h"
#include "ops/engines/formula/formula.h"

/* The attributes of one input, such as alpha, opA and modeA. */
typedef struct {
    Scalar scale;
    int unary; /* in algebra_unary_names */
    Modes modes;
} AlgebraInput;

/* Each operator declares the ones that it has. */
typedef struct {
    AlgebraInput a, b, c;
    int combine; /* in algebra_binary_names */
    Modes mode_d;
    DType compute;
} AlgebraAttrs;

/* NULL-terminated; each is the name of a primitive. */
extern const char *const algebra_unary_names[];
extern const char *const algebra_binary_names[];

/* Lists the inputs that are present, in the problem's order, and returns how many. */
enum { ALGEBRA_MAX_INPUTS = 3 };
int algebra_labelled_inputs(const Problem *problem, Labelled inputs[ALGEBRA_MAX_INPUTS]);

/* d with modeD, or with modeC if that is not given. */
Labelled algebra_labelled_output(const Problem *problem);

/* Whether the case gives any mode attribute. */
bool algebra_has_modes(const Problem *problem);

/* An OpDef's resolve_dtypes. It also checks that the scalars suit the compute dtype. */
bool algebra_resolve_dtypes(Problem *problem, GError **error);

/* scale * op(input), for the problem's input with this index. A scale of 0 gives 0 and leaves the input unread. */
const Term *algebra_input_term(Formula *formula, const Problem *problem, int input);
