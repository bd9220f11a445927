/* ReduceLogSumExp: shift + ln(sum(exp(x - shift))), where the shift is the largest real part, made finite. */
#include "ops/reductions/family.h"

#include <math.h>

static int add_shift(Passes *passes, int largest, DType real) {
    Formula *shift = formula_new(passes->plan->arena, real);
    shift->result = formula_input(shift, largest);
    passes_then(shift, PRIMITIVE_MAX, formula_constant(shift, dtype_traits(real)->lowest));
    passes_then(shift, PRIMITIVE_MIN, formula_constant(shift, dtype_traits(real)->highest));
    return passes_map(passes, shift, REDUCE_TEMPORARY);
}

/* A power that is lost beside the 1 that the largest element gives. Raising lower ones to it keeps masked elements off
 * the slow path of exp, and their rounding out of the error bound. */
static long double negligible_power(DType real) {
    return floorl(0.9L * M_LN2 * dtype_traits(real)->min_exponent);
}

static void write_log_sum_exp(Passes *passes) {
    DType compute = passes->plan->problem->compute, real = dtype_traits(compute)->component;
    int largest = passes_reduce(passes, passes_formula(passes, real), PRIMITIVE_MAX, passes_epilogue(passes, real),
                                REDUCE_TEMPORARY);
    int shift = add_shift(passes, largest, real);

    Formula *power = passes_formula(passes, compute);
    passes_then(power, PRIMITIVE_SUB, formula_input(power, shift));
    if (compute == real)
        passes_then(power, PRIMITIVE_MAX, formula_constant(power, negligible_power(real)));
    passes_then(power, PRIMITIVE_EXP, NULL);

    /* The largest differs from the shift only where it is infinite, and then it is the result. */
    Formula *logarithm = passes_epilogue(passes, compute);
    passes_then(logarithm, PRIMITIVE_LOG, NULL);
    passes_then(logarithm, PRIMITIVE_ADD, formula_input(logarithm, largest));
    passes_reduce(passes, power, PRIMITIVE_ADD, logarithm, 0);
}

static const AttrDef attrs[] = {REDUCTION_KEEP_ATTR("keep_dims"), REDUCTION_NOOP_ATTR("false"), {0}};

static const OpDef operators[] = {{
    .name = "ReduceLogSumExp",
    .summary = "ln(sum(exp(x))) over the axes, without overflow",
    REDUCTION_OPERANDS(DTYPES_INEXACT, "axes", DTYPES_INEXACT),
    REDUCTION_HOOKS,
    .attrs = attrs,
    .details = &(const ReductionDef){.write = write_log_sum_exp},
    .infer = reduction_infer,
    .resolve_dtypes = reduction_resolve_dtypes,
}};
REGISTER_OPERATORS(operators);
