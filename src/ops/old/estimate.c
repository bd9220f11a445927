/* Outcomes go by pointer and are copied a member at a time: on x86-64, copying a whole struct just after its long
 * doubles were stored stalls for longer than the arithmetic takes. */
#include "ops/old/estimate.h"

#include <math.h>
#include <string.h>

/* How many times the bound a kernel may be off before the judge objects. */
static const long double slack = 4;

/* One primitive, applied. */
typedef struct {
    Primitive primitive;
    const PrimitiveDef *def;
    Estimate arguments[MAX_ARITY];
    Specials specials[MAX_ARITY];
    DType compute, rounding;
} Step;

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

Specials special_of(long double value) {
    return isfinite(value) ? 0
           : isnan(value)  ? SPECIAL_NAN
           : value > 0     ? SPECIAL_PLUS_INFINITY
                           : SPECIAL_MINUS_INFINITY;
}

/* Whether a kernel could hold zero or the other sign here, which decides between infinities and NaN. */
static bool sign_in_doubt(const Estimate *x) {
    return x->error > 0 && largest_part(x->value) <= slack * x->error;
}

/* Whether rounding to `dtype` gives infinity for the value of this size. */
static inline bool overflows(long double size, DType dtype) {
    return size > dtype_traits(dtype)->highest && !is_finite(dtype_round(dtype, size));
}

/* The infinities that a finite value within this error becomes in `dtype`. */
static Specials overflow_of(Scalar value, long double error, DType dtype) {
    if (isinf(error) || !overflows(largest_part(value) + error, dtype))
        return 0;
    if (cimagl(value) != 0)
        return SPECIALS_NOT_FINITE;
    return (overflows(creall(value) + error, dtype) ? SPECIAL_PLUS_INFINITY : 0) |
           (overflows(error - creall(value), dtype) ? SPECIAL_MINUS_INFINITY : 0);
}

/* The step's value with one argument replaced. */
static Scalar value_with(const Step *step, int index, Scalar argument) {
    Estimate moved[MAX_ARITY];
    memcpy(moved, step->arguments, sizeof moved);
    moved[index].value = argument;
    return primitive_value(step->primitive, moved, step->compute);
}

/* How far the value moves when one argument moves by its error. The ends tell, since the functions that ever get an
 * inexact argument (exp, log, pow and sqrt) are monotonic between their poles. */
static long double probed_error(const Step *step, int index, Scalar value) {
    static const Scalar directions[] = {1, -1, I, -I};
    const Estimate *x = &step->arguments[index];
    bool is_complex = dtype_in(step->compute, DTYPES_COMPLEX);
    long double error = 0;
    for (int k = 0; x->error > 0 && k < (is_complex ? 4 : 2); k++) {
        Scalar moved = x->value + directions[k] * x->error;
        if (step->primitive == PRIMITIVE_SQRT && !is_complex)
            moved = fmaxl(creall(moved), 0);
        Scalar change = value_with(step, index, moved) - value;
        error = is_finite(change) ? fmaxl(error, cabsl(change)) : INFINITY;
    }
    return error;
}

static long double inherited_error(const Step *step, Scalar value) {
    if (step->def->inherited_error)
        return step->def->inherited_error(step->arguments);
    long double error = 0;
    for (int i = 0; i < step->def->arity; i++)
        error += probed_error(step, i, value);
    return error;
}

/* The error that a primitive's own arithmetic adds to a finite value. */
static long double own_error(const Step *step, Scalar value, bool inherits) {
    const PrimitiveDef *def = step->def;
    bool is_complex = dtype_in(step->compute, DTYPES_COMPLEX);
    /* A scaling by 2 must leave a whole exponent whole. */
    if (step->primitive == PRIMITIVE_MUL && !is_complex && !inherits && dtype_round(step->rounding, value) == value)
        return 0;
    /* Each part of a complex result takes several real operations. */
    int roundings = is_complex ? def->roundings + 4 : def->roundings;
    long double size = largest_part(value), error = 0;
    if (roundings > 0 && (size > 0 || inherits)) {
        long double underflow = size < 0x1p-126L ? dtype_smallest_step(step->compute) / 2 : 0;
        error = roundings * (unit_roundoff(step->rounding) * size + underflow);
    }
    if (def->term_magnitudes && is_finite(step->arguments[0].value))
        error += unit_roundoff(step->rounding) * def->term_magnitudes(creall(step->arguments[0].value));
    return error;
}

/* Notes what the step gives a kernel that holds another value for one argument. Only an infinity or a NaN can be
 * excused, so another finite value leaves the result unsettled. */
static void allow_for(const Step *step, int index, Scalar argument, Outcome *result) {
    Scalar other = value_with(step, index, argument);
    if (!is_finite(other))
        result->specials |= special_of(creall(other)) | special_of(cimagl(other));
    else if (!(cabsl(other - result->value) <= slack * result->error + dtype_smallest_step(step->compute)))
        result->error = INFINITY;
}

static void carry_specials(const Step *step, Outcome *result) {
    static const long double values[] = {INFINITY, -INFINITY, NAN};
    int carriers = 0;
    for (int i = 0; i < step->def->arity; i++) {
        carriers += step->specials[i] != 0;
        if (step->primitive == PRIMITIVE_MUL && sign_in_doubt(&step->arguments[i]))
            result->specials = SPECIALS_NOT_FINITE;
        for (int k = 0; step->specials[i] && k < (int)G_N_ELEMENTS(values); k++)
            if (step->specials[i] & special_of(values[k]))
                allow_for(step, i, values[k], result);
    }
    if (carriers > 1)
        result->specials |= SPECIAL_NAN;
}

/* An infinity or a NaN may hang on how an argument was rounded: to 0, across it, or to a whole exponent. */
static void doubt_special(const Step *step, Outcome *result) {
    for (int i = 0; i < step->def->arity; i++) {
        const Estimate *x = &step->arguments[i];
        if (x->error == 0)
            continue;
        allow_for(step, i, dtype_round(step->rounding, x->value), result);
        allow_for(step, i, x->value + x->error, result);
        allow_for(step, i, x->value - x->error, result);
        if (sign_in_doubt(x))
            allow_for(step, i, 0, result);
    }
}

/* Near or at infinity, which parts of a complex result are NaN depends on the order of a kernel's operations. */
static bool complex_in_doubt(const Step *step, Scalar value) {
    if (!dtype_in(step->compute, DTYPES_COMPLEX) || step->primitive == PRIMITIVE_ADD ||
        step->primitive == PRIMITIVE_SUB || step->def->roundings == 0)
        return false;
    return !is_finite(value) || overflows(2 * largest_part(value), step->compute);
}

static void bound_step(const Step *step, Outcome *result) {
    const Estimate *arguments = step->arguments;
    if (step->def->gives_bool || step->def->takes_bool) {
        int chosen = arguments[0].value != 0 ? 1 : 2;
        bool open = arguments[0].error + (step->def->gives_bool ? arguments[1].error : 0) > 0;
        result->error = open ? INFINITY : step->def->gives_bool ? 0 : arguments[chosen].error;
        result->specials = step->def->gives_bool ? 0 : step->specials[chosen];
        return;
    }
    bool inherits = false, unsettled = false, carries = false, doubtful = complex_in_doubt(step, result->value);
    for (int i = 0; i < step->def->arity; i++) {
        inherits |= arguments[i].error > 0;
        unsettled |= isinf(arguments[i].error) != 0;
        carries |= step->specials[i] != 0;
        doubtful |= complex_in_doubt(step, arguments[i].value);
    }
    if (is_finite(result->value) && !unsettled) {
        result->error =
            (inherits ? inherited_error(step, result->value) : 0) + own_error(step, result->value, inherits);
        result->error = isnan(result->error) ? 0 : result->error; /* as of x / inf */
        result->specials = overflow_of(result->value, result->error, step->compute);
    } else if (inherits && !unsettled) {
        doubt_special(step, result);
    }
    if (carries)
        carry_specials(step, result);
    if (doubtful || (carries && dtype_in(step->compute, DTYPES_COMPLEX)))
        result->specials = SPECIALS_NOT_FINITE;
    if (unsettled)
        result->error = INFINITY;
}

static void read_input(const Evaluation *evaluation, int input, int64_t index, DType compute, Outcome *result) {
    const Tensor *tensor = &evaluation->inputs[input];
    const Outcome *carried = evaluation->carried ? &evaluation->carried[input] : NULL;
    if (carried) {
        result->error = carried->error;
        result->specials = carried->specials;
    }
    if (carried && !tensor->data)
        result->value = dtype_in(compute, DTYPES_COMPLEX) ? carried->value : creall(carried->value);
    else
        result->value =
            tensor->dtype == compute ? tensor_get(tensor, index) : dtype_round(compute, tensor_get(tensor, index));
}

static const Outcome *evaluate(const Formula *formula, const Evaluation *evaluation, int64_t index, bool bounds_error) {
    Step step;
    step.compute = formula->compute;
    step.rounding = evaluation->rounding ? evaluation->rounding : formula->compute;
    for (const Term *term = formula->first; term; term = term->next) {
        Outcome *result = &evaluation->terms[term->index];
        result->error = 0;
        result->specials = 0;
        if (term->kind == TERM_INPUT)
            read_input(evaluation, term->input, index, step.compute, result);
        else if (term->kind == TERM_CONSTANT)
            result->value = term->constant;
        if (term->kind != TERM_PRIMITIVE)
            continue;
        for (int i = 0; i < term->arity; i++) {
            const Outcome *argument = &evaluation->terms[term->arguments[i]->index];
            step.arguments[i].value = argument->value;
            step.arguments[i].error = argument->error;
            step.specials[i] = argument->specials;
        }
        step.primitive = term->primitive;
        step.def = primitive_def(term->primitive);
        result->value = primitive_value(term->primitive, step.arguments, step.compute);
        if (bounds_error && !dtype_in(step.compute, DTYPES_INTEGER))
            bound_step(&step, result);
    }
    return &evaluation->terms[formula->result->index];
}

const Outcome *formula_estimate(const Formula *formula, const Evaluation *evaluation, int64_t index) {
    return evaluate(formula, evaluation, index, true);
}

const Outcome *formula_value(const Formula *formula, const Evaluation *evaluation, int64_t index) {
    return evaluate(formula, evaluation, index, false);
}

Scalar estimate_output(Scalar value, DType compute, DType output) {
    if (!dtype_in(output, DTYPES_INTEGER))
        return value;
    return dtype_in(compute, DTYPES_INTEGER) ? wrap_integer(output, (Whole)creall(value)) : dtype_round(compute, value);
}

void estimate_leeway(const Outcome *result, DType compute, DType output, const Leeway *leeway, int64_t index) {
    long double error = slack * result->error, size = largest_part(result->value);
    Specials specials = result->specials;
    if (error > 0 && dtype_in(output, DTYPES_INEXACT) && is_finite(result->value)) {
        specials |= overflow_of(result->value, error, output);
        if (overflows(size, output) && !overflows(size - error, output))
            specials |= SPECIAL_LARGEST;
        /* No finite value comes near one that surely overflows, but the other part of a complex one may be finite. */
        if (overflows(size - error, output) && !dtype_in(compute, DTYPES_COMPLEX))
            error = 0;
    }
    leeway->errors[index] = error > dtype_traits(output)->highest ? INFINITY : (double)error;
    leeway->specials[index] = specials;
}

void leeway_add_term(const Leeway *leeway, int64_t index, Scalar term, DType compute) {
    if (!is_finite(term) || !dtype_in(compute, DTYPES_INEXACT))
        return;
    leeway->errors[index] += (double)(slack * unit_roundoff(compute) * cabsl(term));
    if (overflows(leeway->errors[index] / (slack * unit_roundoff(compute)), compute))
        leeway->specials[index] = SPECIALS_NOT_FINITE;
}
