/* What the catalogue's reductions share. Each reduces its first input, x, over a set of axes. */
#pragma once

#include "ops/old/reduce_solutions.h"
#include "ops/op.h"

/* Each operator declares the ones that it has. */
typedef struct {
    bool keep_dims, noop_with_empty_axes, is_mean_out;
    Integers dim;
    int64_t correction;
    DType dtype;
} ReductionAttrs;

/* A chain of passes being written. */
typedef struct {
    const Plan *plan;
    ReducePass loops; /* x's axes, and the inputs so far */
    ReduceProblem problem;
    int64_t count; /* of the terms of one result */
} Passes;

/* An OpDef's `details`. */
typedef struct {
    void (*write)(Passes *passes);
    Primitive combine;    /* for a `write` that several operators share */
    bool needs_terms;     /* it has no result over nothing */
    bool empty_axes_keep; /* with no attribute to say so, an empty list of axes reduces none */
} ReductionDef;

static inline const ReductionDef *reduction_def(const Problem *problem) {
    return problem->op->details;
}

/* From the second input, or else the attribute `dim`; for a problem that reduction_infer has accepted. */
AxisSet reduction_known_axes(const Problem *problem);

/* Gives every output the same shape. */
bool reduction_infer(InferContext *context, GError **error);

/* Sets the compute dtype from those of x and the first output: a wider output widens the arithmetic. */
bool reduction_resolve_dtypes(Problem *problem, GError **error);

/* A formula whose result is x, which the caller may build on. */
Formula *passes_formula(const Passes *passes, DType compute);

/* A formula whose result is the combined value of the pass that is added next. */
Formula *passes_epilogue(const Passes *passes, DType compute);

/* Replaces a formula's result by primitive(result, operand); `operand` is NULL for a unary primitive. */
void passes_then(Formula *formula, Primitive primitive, const Term *operand);

/* Each adds a pass that writes the plan's output `target`, or a REDUCE_TEMPORARY, and returns the input number by
 * which later formulas read that. The second combines nothing: its formula reads only earlier results. */
int passes_reduce(Passes *passes, const Formula *prologue, Primitive combine, const Formula *epilogue, int target);
int passes_map(Passes *passes, const Formula *formula, int target);

double reduction_flops(const Plan *plan);

extern const ReduceSolution reduction_solution, reduction_reference;

/* clang-format off */
#define REDUCTION_HOOKS \
    .attrs_size = sizeof(ReductionAttrs), .solutions = {&reduction_solution.base, &reduction_reference.base}, \
    .flops = reduction_flops
#define REDUCTION_FLAG(attribute, field, default_text, what) \
    {.name = (attribute), .kind = ATTR_BOOL, .offset = offsetof(ReductionAttrs, field), .fallback = (default_text), \
     .summary = (what)}
#define REDUCTION_KEEP_ATTR(attribute) REDUCTION_FLAG(attribute, keep_dims, "false", "reduced axes stay, with extent 1")
#define REDUCTION_NOOP_ATTR(default_text) \
    REDUCTION_FLAG("noop_with_empty_axes", noop_with_empty_axes, default_text, \
                   "an empty list of axes reduces none; if false, all")
#define REDUCTION_OPERANDS(x_dtypes, axes_name, y_dtypes) \
    .inputs = {{.name = "x", .dtypes = (x_dtypes)}, \
               {.name = (axes_name), .dtypes = DTYPES_INTEGER, .role = ROLE_VALUES}}, \
    .outputs = {{.name = "y", .dtypes = (y_dtypes)}}
/* clang-format on */
