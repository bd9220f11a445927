/* Estimates go by pointer and are copied a member at a time: on x86-64, copying a whole struct just after its long
 * doubles were stored stalls for longer than the arithmetic takes. */
#include "ops/engines/formula/estimate.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* How many times the bound a kernel may be off before the judge objects. */
static const long double slack = 4;

static long double unit_roundoff(DType dtype) {
    return 0.5 / (double)(UINT64_C(1) << (dtype_traits(dtype)->digits - 1));
}

static long double largest_part(Scalar value) {
    long double real = fabsl(creall(value)), imaginary = fabsl(cimagl(value));
    return imaginary > real || isnan(real) ? imaginary : real;
}

static bool is_finite(Scalar value) {
    return isfinite(creall(value)) && isfinite(cimagl(value));
}

/* Whether a kernel could hold zero or the other sign here, which decides between infinities and NaN. */
static bool sign_in_doubt(const Estimate *x) {
    return x->error > 0 && largest_part(x->value) <= slack * x->error;
}

/* Whether rounding to `dtype` gives infinity for the value of this size. */
static inline bool overflows(long double size, DType dtype) {
    return size > dtype_traits(dtype)->highest && !is_finite(dtype_round(dtype, size));
}

/* How far the value moves when one argument moves by its error. Across a wide step, the ends tell nothing. */
static long double probed_error(Primitive primitive, const Estimate *arguments, int index, DType compute) {
    static const Scalar directions[] = {1, -1, I, -I};
    const long double widest_step = 0.125L;
    Estimate x = arguments[index], moved[MAX_ARITY];
    if (x.error == 0)
        return 0;
    if (x.error > widest_step || sign_in_doubt(&x))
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
static inline bool complex_in_doubt(Scalar value, DType compute) {
    return dtype_in(compute, DTYPES_COMPLEX) && (!is_finite(value) || overflows(2 * largest_part(value), compute));
}

/* The error that a primitive's own arithmetic adds to a finite value. */
static long double own_error(const PrimitiveDef *def, const Estimate *arguments, Scalar value, bool inherits,
                             DType compute) {
    /* Each part of a complex result takes several real operations. */
    int roundings = dtype_in(compute, DTYPES_COMPLEX) ? def->roundings + 4 : def->roundings;
    long double size = largest_part(value), error = 0;
    if (roundings > 0 && (size > 0 || inherits)) {
        long double underflow = size < 0x1p-126L ? dtype_smallest_step(compute) / 2 : 0;
        error = roundings * (unit_roundoff(compute) * size + underflow);
    }
    if (def->term_magnitudes && is_finite(arguments[0].value))
        error += unit_roundoff(compute) * def->term_magnitudes(creall(arguments[0].value));
    return error;
}

static long double primitive_error(Primitive primitive, const Estimate *arguments, Scalar value, DType compute) {
    const PrimitiveDef *def = primitive_def(primitive);
    if (def->gives_bool)
        return arguments[0].error + arguments[1].error > 0 ? INFINITY : 0;
    if (def->takes_bool)
        return arguments[0].error > 0 ? INFINITY : arguments[arguments[0].value != 0 ? 1 : 2].error;
    bool finite = is_finite(value), inherits = false;
    for (int i = 0; i < def->arity; i++) {
        if (isinf(arguments[i].error) || (!finite && sign_in_doubt(&arguments[i])) ||
            complex_in_doubt(arguments[i].value, compute))
            return INFINITY;
        inherits |= arguments[i].error > 0;
    }
    if (complex_in_doubt(value, compute))
        return INFINITY;
    if (!finite)
        return inherits && !def->inherited_error ? INFINITY : 0;
    long double inherited = inherits ? inherited_error(primitive, arguments, compute) : 0;
    return inherited + own_error(def, arguments, value, inherits, compute);
}

/* The error of a finite term as the next step sees it: infinite, if a kernel may have turned it into infinity. */
static long double error_as_argument(const Estimate *x, DType compute) {
    return x->error > 0 && overflows(largest_part(x->value) + x->error, compute) ? INFINITY : x->error;
}

static Scalar input_value(const Tensor *input, int64_t index, DType compute) {
    return input->dtype == compute ? tensor_get(input, index) : dtype_round(compute, tensor_get(input, index));
}

/* Fills `terms`, and returns the result's entry. Every error is left at 0 unless `bounds_error`. */
static const Estimate *evaluate(const Formula *formula, const Tensor *inputs, int64_t index, Estimate *terms,
                                bool bounds_error) {
    DType compute = formula->compute;
    for (const Term *term = formula->first; term; term = term->next) {
        Estimate *result = &terms[term->index], arguments[MAX_ARITY];
        result->error = 0;
        if (term->kind != TERM_PRIMITIVE) {
            result->value =
                term->kind == TERM_INPUT ? input_value(&inputs[term->input], index, compute) : term->constant;
            continue;
        }
        for (int i = 0; i < term->arity; i++) {
            const Estimate *argument = &terms[term->arguments[i]->index];
            arguments[i].value = argument->value;
            arguments[i].error = error_as_argument(argument, compute);
        }
        result->value = primitive_value(term->primitive, arguments, compute);
        if (bounds_error && !dtype_in(compute, DTYPES_INTEGER))
            result->error = primitive_error(term->primitive, arguments, result->value, compute);
    }
    return &terms[formula->result->index];
}

Estimate formula_estimate(const Formula *formula, const Tensor *inputs, int64_t index, Estimate *terms) {
    const Estimate *result = evaluate(formula, inputs, index, terms, true);
    return (Estimate){result->value, result->error};
}

Scalar formula_value(const Formula *formula, const Tensor *inputs, int64_t index, Estimate *terms) {
    return evaluate(formula, inputs, index, terms, false)->value;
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
    long double magnitude = result.error / unit_roundoff(compute);
    return surely_infinite ? 0 : (double)MIN(magnitude, DBL_MAX);
}
