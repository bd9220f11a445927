#include "ops/engines/formula/estimate.h"

#include <float.h>
#include <math.h>

/* How many times the bound a kernel may be off before the judge objects. */
static const long double slack = 4;

static long double unit_roundoff(DType dtype) {
    return 1 / (long double)(UINT64_C(1) << (dtype_traits(dtype)->digits - 1)) / 2;
}

static long double largest_part(Scalar value) {
    return fmaxl(fabsl(creall(value)), fabsl(cimagl(value)));
}

static bool is_finite(Scalar value) {
    return isfinite(creall(value)) && isfinite(cimagl(value));
}

/* Whether a kernel could hold zero or the other sign here, which decides between infinities and NaN. */
static bool sign_in_doubt(Estimate x) {
    return x.error > 0 && largest_part(x.value) <= slack * x.error;
}

static Estimate estimate_primitive(const PrimitiveDef *primitive, const Estimate *arguments, DType compute) {
    Estimate result = {primitive->meaning(arguments), 0};
    bool finite = is_finite(result.value), inherits = false;
    for (int i = 0; i < primitive->arity; i++) {
        if (isinf(arguments[i].error) || (!finite && sign_in_doubt(arguments[i])))
            return (Estimate){result.value, INFINITY};
        inherits |= arguments[i].error > 0;
    }
    if (!finite)
        return result;
    if (inherits)
        result.error = primitive->inherited_error(arguments);
    long double size = largest_part(result.value);
    if (primitive->roundings > 0 && (size > 0 || inherits)) {
        long double underflow = size < 0x1p-126L ? dtype_smallest_step(compute) / 2 : 0;
        result.error += primitive->roundings * (unit_roundoff(compute) * size + underflow);
    }
    return result;
}

/* Whether rounding to `dtype` gives infinity for the value of this size. */
static bool overflows(long double size, DType dtype) {
    return size > dtype_traits(dtype)->highest && !is_finite(dtype_round(dtype, size));
}

/* A finite term as the next step sees it: lost, if a kernel may have turned it into infinity. */
static Estimate as_argument(Estimate x, DType compute) {
    if (x.error > 0 && overflows(largest_part(x.value) + x.error, compute))
        x.error = INFINITY;
    return x;
}

static Estimate estimate_term(const Term *term, DType compute, const Tensor *inputs, int64_t index,
                              const Estimate *terms) {
    if (term->kind == TERM_CONSTANT)
        return (Estimate){term->constant, 0};
    if (term->kind == TERM_INPUT)
        return (Estimate){dtype_round(compute, tensor_get(&inputs[term->input], index)), 0};
    Estimate arguments[MAX_ARITY] = {{0}};
    for (int i = 0; i < term->arity; i++)
        arguments[i] = as_argument(terms[term->arguments[i]->index], compute);
    return estimate_primitive(primitive_def(term->primitive), arguments, compute);
}

Estimate formula_estimate(const Formula *formula, const Tensor *inputs, int64_t index, Estimate *terms) {
    for (const Term *term = formula->first; term; term = term->next)
        terms[term->index] = estimate_term(term, formula->compute, inputs, index, terms);
    return terms[formula->result->index];
}

double estimate_magnitude(Estimate result, DType compute, DType output) {
    if (result.error == 0)
        return 0;
    long double least = largest_part(result.value) - result.error, most = largest_part(result.value) + result.error;
    bool surely_infinite = overflows(least, output);
    if (!isfinite(result.error) || (!surely_infinite && (overflows(most, output) || overflows(most, compute))))
        return INFINITY;
    return surely_infinite ? 0 : (double)fminl(result.error / unit_roundoff(compute), DBL_MAX);
}
