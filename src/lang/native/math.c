/* The functions of `math` that the C library has. */
#include "lang/native/natives.h"

#include <math.h>

enum { STEPS_PER_FUNCTION = 10 };

typedef struct {
    double (*of_one)(double);
    double (*of_two)(double, double);
    bool overflows; /* an infinity from finite numbers is an overflow, rather than a pole */
} MathFunction;

static Value call_function(Tracer *t, const Native *self, Given a) {
    const MathFunction *function = self->details;
    double x[2] = {0};
    for (int i = 0; i < a.count; i++) {
        Value value = unwrap_real(t, a.values[i]);
        if (kind_in(value, KINDS_OPEN))
            return open_float(t, value);
        x[i] = as_double(t, value);
    }
    spend(t, STEPS_PER_FUNCTION * (function->of_two == fmod ? 100 : 1));
    double result = function->of_one ? function->of_one(x[0]) : function->of_two(x[0], x[1]);
    bool infinite = isinf(result) && isfinite(x[0]) && isfinite(x[1]);
    if (infinite && function->overflows && x[0] != 0)
        throw_python(t, "OverflowError", "the result of math.%s is too large for a float", self->name);
    if (infinite || (isnan(result) && !isnan(x[0]) && !isnan(x[1])))
        throw_python(t, "ValueError", "the argument of math.%s is outside its domain", self->name);
    return value_float(result);
}

static Value call_log(Tracer *t, const Native *self, Given a) {
    Value result = call_function(t, self, (Given){a.values, 1, 0});
    return a.count == 1 ? result : binary(t, OP_DIVIDE, result, call_function(t, self, (Given){a.values + 1, 1, 0}));
}

Value open_rounded(Tracer *t, Value open, const char *how) {
    Value total = value_dim(open.open->source), part = value_dim(open.open->divisor);
    bool positive = dim_always_at_least(open.open->source, dim_constant(0)) &&
                    dim_always_at_least(open.open->divisor, dim_constant(0));
    if (!open.open->is_ratio || (strcmp(how, "trunc") == 0 && !positive))
        throw_open(t, open);
    if (strcmp(how, "ceil") != 0)
        return binary(t, OP_FLOOR_DIVIDE, total, part);
    return unary(t, OP_NEGATE, binary(t, OP_FLOOR_DIVIDE, unary(t, OP_NEGATE, total), part));
}

static Value call_rounding(Tracer *t, const Native *self, Given a) {
    Value x = unwrap_real(t, a.values[0]);
    if (kind_in(x, KINDS_DIM))
        return x.kind == VALUE_DIM ? x : value_int(x.integer);
    if (x.kind == VALUE_OPEN_FLOAT)
        return open_rounded(t, x, self->name);
    return float_to_int(t, ((const MathFunction *)self->details)->of_one(as_double(t, x)));
}

static Value call_frexp(Tracer *t, const Native *self G_GNUC_UNUSED, Given a) {
    int exponent;
    double fraction = frexp(as_double(t, a.values[0]), &exponent);
    return list_new(t, VALUE_TUPLE, (Value[]){value_float(fraction), value_int(exponent)}, 2);
}

static double scaled(double x, double exponent) {
    return ldexp(x, (int)fmax(-1e5, fmin(exponent, 1e5)));
}

#define OF_ONE(...)                                                                                                    \
    .least = 1, .most = 1, .details = &(const MathFunction) {                                                          \
        .of_one = __VA_ARGS__                                                                                          \
    }
#define OF_TWO(...)                                                                                                    \
    .least = 2, .most = 2, .details = &(const MathFunction) {                                                          \
        .of_two = __VA_ARGS__                                                                                          \
    }

const Native math_natives[] = {
    {"acos", call_function, OF_ONE(acos)},
    {"acosh", call_function, OF_ONE(acosh)},
    {"asin", call_function, OF_ONE(asin)},
    {"asinh", call_function, OF_ONE(asinh)},
    {"atan", call_function, OF_ONE(atan)},
    {"atanh", call_function, OF_ONE(atanh)},
    {"cbrt", call_function, OF_ONE(cbrt)},
    {"cos", call_function, OF_ONE(cos)},
    {"cosh", call_function, OF_ONE(cosh, .overflows = true)},
    {"erf", call_function, OF_ONE(erf)},
    {"erfc", call_function, OF_ONE(erfc)},
    {"exp", call_function, OF_ONE(exp, .overflows = true)},
    {"exp2", call_function, OF_ONE(exp2, .overflows = true)},
    {"expm1", call_function, OF_ONE(expm1, .overflows = true)},
    {"fabs", call_function, OF_ONE(fabs)},
    {"gamma", call_function, OF_ONE(tgamma, .overflows = true)},
    {"lgamma", call_function, OF_ONE(lgamma)},
    {"log10", call_function, OF_ONE(log10)},
    {"log1p", call_function, OF_ONE(log1p)},
    {"log2", call_function, OF_ONE(log2)},
    {"sin", call_function, OF_ONE(sin)},
    {"sinh", call_function, OF_ONE(sinh, .overflows = true)},
    {"sqrt", call_function, OF_ONE(sqrt)},
    {"tan", call_function, OF_ONE(tan)},
    {"tanh", call_function, OF_ONE(tanh)},
    {"atan2", call_function, OF_TWO(atan2)},
    {"copysign", call_function, OF_TWO(copysign)},
    {"fmod", call_function, OF_TWO(fmod)},
    {"hypot", call_function, OF_TWO(hypot, .overflows = true)},
    {"ldexp", call_function, OF_TWO(scaled, .overflows = true)},
    {"nextafter", call_function, OF_TWO(nextafter, .overflows = true)},
    {"pow", call_function, OF_TWO(pow, .overflows = true)},
    {"ceil", call_rounding, OF_ONE(ceil)},
    {"floor", call_rounding, OF_ONE(floor)},
    {"trunc", call_rounding, OF_ONE(trunc)},
    {"log", call_log, 1, 2, .details = &(const MathFunction){.of_one = log}},
    {"frexp", call_frexp, .least = 1, .most = 1},
    {0},
};
