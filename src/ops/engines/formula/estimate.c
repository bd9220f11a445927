#include "ops/engines/formula/estimate.h"

#include <float.h>
#include <math.h>
#include <string.h>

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

/* Whether rounding to `dtype` gives infinity for the value of this size. */
static bool overflows(long double size, DType dtype) {
    return size > dtype_traits(dtype)->highest && !is_finite(dtype_round(dtype, size));
}

/* How far the value moves when one argument moves by its error. Across a wide step, the ends tell nothing. */
static long double probed_error(Primitive primitive, const Estimate *arguments, int index, DType compute) {
    static const Scalar directions[] = {1, -1, I, -I};
    const long double widest_step = 0.125L;
    Estimate x = arguments[index], moved[MAX_ARITY];
    if (x.error == 0)
        return 0;
    if (x.error > widest_step || sign_in_doubt(x))
        return INFINITY;
    memcpy(moved, arguments, sizeof moved);
    Scalar value = primitive_value(primitive, arguments, compute);
    long double error = 0;
    for (int k = 0; k < (dtype_in(compute, DTYPES_COMPLEX) ? 4 : 2); k++) {
        moved[index].value = x.value + directions[k] * x.error;
        Scalar change = primitive_value(primitive, moved, compute) - value;
        error = is_finite(change) ? fmaxl(error, cabsl(change)) : INFINITY;
    }
    return error;
}

static long double inherited_error(Primitive primitive, const Estimate *arguments, DType compute) {
    const PrimitiveDef *def = primitive_def(primitive);
    if (def->inherited_error)
        return def->inherited_error(arguments);
    long double error = 0;
    for (int i = 0; i < def->arity; i++)
        error += probed_error(primitive, arguments, i, compute);
    return error;
}

/* Near or at infinity, which parts of a complex result are NaN depends on the order of a kernel's operations. */
static bool complex_in_doubt(Scalar value, DType compute) {
    return dtype_in(compute, DTYPES_COMPLEX) && (!is_finite(value) || overflows(2 * largest_part(value), compute));
}

static Estimate estimate_primitive(Primitive primitive, const Estimate *arguments, DType compute) {
    const PrimitiveDef *def = primitive_def(primitive);
    Estimate result = {primitive_value(primitive, arguments, compute), 0}, lost = {result.value, INFINITY};
    if (dtype_in(compute, DTYPES_INTEGER))
        return result;
    if (def->gives_bool)
        return arguments[0].error + arguments[1].error > 0 ? lost : result;
    if (def->takes_bool)
        return arguments[0].error > 0 ? lost : arguments[arguments[0].value != 0 ? 1 : 2];
    bool finite = is_finite(result.value), inherits = false;
    for (int i = 0; i < def->arity; i++) {
        if (isinf(arguments[i].error) || (!finite && sign_in_doubt(arguments[i])) ||
            complex_in_doubt(arguments[i].value, compute))
            return lost;
        inherits |= arguments[i].error > 0;
    }
    if (complex_in_doubt(result.value, compute))
        return lost;
    if (!finite)
        return inherits && !def->inherited_error ? lost : result;
    if (inherits)
        result.error = inherited_error(primitive, arguments, compute);
    /* Each part of a complex result takes several real operations. */
    int roundings = dtype_in(compute, DTYPES_COMPLEX) ? def->roundings + 4 : def->roundings;
    long double size = largest_part(result.value);
    if (roundings > 0 && (size > 0 || inherits)) {
        long double underflow = size < 0x1p-126L ? dtype_smallest_step(compute) / 2 : 0;
        result.error += roundings * (unit_roundoff(compute) * size + underflow);
    }
    if (def->term_magnitudes && is_finite(arguments[0].value))
        result.error += unit_roundoff(compute) * def->term_magnitudes(creall(arguments[0].value));
    return result;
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
    return estimate_primitive(term->primitive, arguments, compute);
}

Estimate formula_estimate(const Formula *formula, const Tensor *inputs, int64_t index, Estimate *terms) {
    for (const Term *term = formula->first; term; term = term->next)
        terms[term->index] = estimate_term(term, formula->compute, inputs, index, terms);
    return terms[formula->result->index];
}

Scalar estimate_output(Estimate result, DType compute, DType output) {
    if (!dtype_in(output, DTYPES_INTEGER))
        return result.value;
    return dtype_in(compute, DTYPES_INTEGER) ? wrap_integer(output, (Whole)creall(result.value))
                                             : dtype_round(compute, result.value);
}

double estimate_magnitude(Estimate result, DType compute, DType output) {
    if (result.error == 0)
        return 0;
    long double least = largest_part(result.value) - result.error, most = largest_part(result.value) + result.error;
    bool surely_infinite = overflows(least, output) && !dtype_in(compute, DTYPES_COMPLEX);
    if (!isfinite(result.error) || (!surely_infinite && (overflows(most, output) || overflows(most, compute))))
        return INFINITY;
    return surely_infinite ? 0 : (double)fminl(result.error / unit_roundoff(compute), DBL_MAX);
}
