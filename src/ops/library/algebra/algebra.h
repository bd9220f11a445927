/* What the tensor algebra operators share: attributes, dtypes, and the term `scale * op(input)`. */
#pragma once

#include "ops/library/algebra/modes.h"
#include "ops/library/nodes.h"

enum { ALGEBRA_DTYPES = DTYPES_NUMBER };

/* The attributes of one input, such as alpha, opA and modeA. */
typedef struct {
    Scalar scale;
    int unary; /* in algebra_unary_names */
    Modes modes;
} AlgebraInput;

/* Each operator declares the ones that it has. */
typedef struct {
    AlgebraInput a, b, c;
    int combine;    /* in algebra_binary_names: the last operator, which takes in c */
    int combine_ab; /* likewise, where a and b are combined first */
    Modes mode_d;
    DType compute;
} AlgebraAttrs;

/* NULL-terminated; each is the name of a primitive. */
extern const char *const algebra_unary_names[];
extern const char *const algebra_binary_names[];

/* For AttrDef.why_not. */
const char *algebra_arity(const char *word);

/* The rows of an operator's attributes for one input: ALGEBRA_INPUT_ATTRS(a, "A", "alpha"). */
/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): a member's name cannot be parenthesised */
#define ALGEBRA_INPUT_ATTRS(input, letter, scalar) \
    {.name = (scalar), .kind = ATTR_COMPLEX, .offset = offsetof(AlgebraAttrs, input.scale), .fallback = "1", \
     .summary = "scales op" letter "(" #input "); 0 leaves " #input " unread"}, \
    {.name = "op" letter, .kind = ATTR_CHOICE, .offset = offsetof(AlgebraAttrs, input.unary), .fallback = "identity", \
     .summary = "applied to " #input, .choices = algebra_unary_names, .why_not = algebra_arity}, \
    {.name = "mode" letter, .kind = ATTR_MODES, .offset = offsetof(AlgebraAttrs, input.modes), \
     .summary = "labels the dimensions of " #input}
/* NOLINTEND(bugprone-macro-parentheses) */

/* The rows that end every algebra operator's attributes. */
#define ALGEBRA_OUTPUT_ATTRS \
    {.name = "modeD", .kind = ATTR_MODES, .offset = offsetof(AlgebraAttrs, mode_d), \
     .summary = "labels the dimensions of d; modeC by default, and required without c"}, \
    {.name = "compute", .kind = ATTR_DTYPE, .offset = offsetof(AlgebraAttrs, compute), \
     .summary = "the arithmetic's dtype; by default the narrowest that holds the inputs"}, \
    {0}
/* clang-format on */

/* Lists the inputs that are present, in the problem's order, and returns how many. */
enum { ALGEBRA_MAX_INPUTS = 3 };
int algebra_labelled_inputs(const Problem *problem, Labelled inputs[ALGEBRA_MAX_INPUTS]);

/* d with modeD, or with modeC if that is not given and there is a c. */
Labelled algebra_labelled_output(const Problem *problem);

/* Whether the case gives any mode attribute. */
bool algebra_has_modes(const Problem *problem);

/* An OpDef's resolve_dtypes. It also checks that the compute dtype suits the scalars and every attribute that is a
 * choice, each of which must name a primitive. Integer data has an integer compute dtype. */
bool algebra_resolve_dtypes(Problem *problem, GError **error);

Primitive algebra_unary(const AlgebraInput *attrs);

/* op(input) in the compute dtype, for the problem's input with this index. It lies along `space`, unless that is NULL.
 */
const GraphNode *algebra_operand(Problem *problem, int input, const ModeSpace *space);

/* scale * x, with the scale rounded to the compute dtype. */
const GraphNode *algebra_scaled(Problem *problem, Scalar scale, const GraphNode *x);

/* scale * op(input). A scale of 0 gives 0 and leaves the input unread. */
const GraphNode *algebra_term(Problem *problem, int input, const ModeSpace *space);

/* Sets d's node to x, which lies along d's modes, or has extent 1 on some. Returns true. */
bool algebra_finish(Problem *problem, const GraphNode *x);
