/* Python's arithmetic on bools, ints, floats and complex numbers. */
#include "lang/run/tracer.h"

#include <math.h>

__extension__ typedef unsigned __int128 Magnitude;

enum { INTEGER_BITS = 127, STEPS_PER_SLOW_OPERATION = 8 };

static const Value not_implemented = {.kind = VALUE_NOT_IMPLEMENTED};

static _Noreturn void throw_overflow(Tracer *t) {
    throw_unsupported(t, "this integer is too large; the limit is %d bits", INTEGER_BITS);
}

static _Noreturn void throw_zero_division(Tracer *t) {
    throw_python(t, "ZeroDivisionError", "division by zero");
}

static Magnitude magnitude(Integer value) {
    return value < 0 ? -(Magnitude)value : (Magnitude)value;
}

/* The most negative one is left out, so that any can be negated. */
static Integer in_range(Tracer *t, bool overflowed, const Integer *value) {
    if (overflowed || magnitude(*value) >> INTEGER_BITS)
        throw_overflow(t);
    return *value;
}

static Integer multiply(Tracer *t, Integer a, Integer b) {
    Magnitude product;
    if (__builtin_mul_overflow(magnitude(a), magnitude(b), &product) || product >> INTEGER_BITS)
        throw_overflow(t);
    return (a < 0) != (b < 0) ? -(Integer)product : (Integer)product;
}

static Integer integer_power(Tracer *t, Integer base, Integer exponent) {
    Integer result = 1;
    for (; exponent; exponent >>= 1) {
        spend(t, 1);
        if (exponent & 1)
            result = multiply(t, result, base);
        if (exponent > 1)
            base = multiply(t, base, base);
    }
    return result;
}

/* Rounded once, which dividing their nearest floats is not. */
static double integer_ratio(Tracer *t, Integer a, Integer b) {
    Magnitude divisor = magnitude(b), quotient = magnitude(a) / divisor, rest = magnitude(a) % divisor;
    if (!a || !((magnitude(a) | divisor) >> 53))
        return (double)a / (double)b;
    int exponent = 0;
    for (; !(quotient >> 60); exponent--) {
        rest *= 2;
        quotient = 2 * quotient + (rest >= divisor);
        rest -= rest >= divisor ? divisor : 0;
    }
    spend(t, -exponent);
    return ldexp((double)(quotient | (rest != 0)), exponent) * ((a < 0) != (b < 0) ? -1 : 1);
}

static Value shift(Tracer *t, Operator op, Integer a, Integer count) {
    if (count < 0)
        throw_python(t, "ValueError", "the shift count is negative");
    if (op == OP_SHIFT_RIGHT || !a)
        return value_int(a >> MIN(count, INTEGER_BITS));
    return value_int(multiply(t, a, integer_power(t, 2, count)));
}

static Value integer_binary(Tracer *t, Operator op, Integer a, Integer b) {
    Integer result;
    if ((op == OP_DIVIDE || op == OP_FLOOR_DIVIDE || op == OP_MODULO) && !b)
        throw_zero_division(t);
    switch (op) {
    case OP_ADD:
        return value_int(in_range(t, __builtin_add_overflow(a, b, &result), &result));
    case OP_SUBTRACT:
        return value_int(in_range(t, __builtin_sub_overflow(a, b, &result), &result));
    case OP_MULTIPLY:
        return value_int(multiply(t, a, b));
    case OP_DIVIDE:
        return value_float(integer_ratio(t, a, b));
    case OP_FLOOR_DIVIDE:
        return value_int(a / b - (a % b && (a < 0) != (b < 0)));
    case OP_MODULO:
        return value_int(a % b + (a % b && (a < 0) != (b < 0) ? b : 0));
    case OP_POWER:
        return value_int(integer_power(t, a, b));
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
        return shift(t, op, a, b);
    case OP_AND:
    case OP_OR:
    case OP_XOR:
        result = op == OP_AND ? a & b : op == OP_OR ? a | b : a ^ b;
        return value_int(in_range(t, false, &result));
    default:
        return not_implemented;
    }
}

static Value complex_product(double complex a, double complex b) {
    return value_complex(creal(a) * creal(b) - cimag(a) * cimag(b), creal(a) * cimag(b) + cimag(a) * creal(b));
}

static Value complex_quotient(Tracer *t, double complex a, double complex b) {
    if (b == 0)
        throw_zero_division(t);
    bool wide = fabs(creal(b)) >= fabs(cimag(b));
    double ratio = wide ? cimag(b) / creal(b) : creal(b) / cimag(b), along = wide ? 1 : ratio,
           across = wide ? ratio : 1;
    double scale = creal(b) * along + cimag(b) * across;
    return value_complex((creal(a) * along + cimag(a) * across) / scale,
                         (cimag(a) * along - creal(a) * across) / scale);
}

/* Small whole powers are products, so that 1j ** 2 is exactly -1. */
static Value complex_power(Tracer *t, double complex a, double complex b) {
    spend(t, 4 * STEPS_PER_SLOW_OPERATION);
    if (cimag(b) == 0 && fabs(creal(b)) <= 100 && creal(b) == floor(creal(b))) {
        Value result = value_complex(1, 0);
        for (int n = (int)fabs(creal(b)); n; n >>= 1, a = complex_product(a, a).number)
            result = n & 1 ? complex_product(result.number, a) : result;
        return creal(b) < 0 ? complex_quotient(t, 1, result.number) : result;
    }
    if (a == 0 && (cimag(b) != 0 || creal(b) < 0))
        throw_zero_division(t);
    double size = pow(cabs(a), creal(b)), angle = carg(a) * creal(b);
    if (cimag(b) != 0) {
        size /= exp(carg(a) * cimag(b));
        angle += cimag(b) * log(cabs(a));
    }
    return value_complex(size * cos(angle), size * sin(angle));
}

static Value complex_binary(Tracer *t, Operator op, double complex a, double complex b) {
    if (op == OP_ADD || op == OP_SUBTRACT)
        return (Value){.kind = VALUE_COMPLEX, .number = op == OP_ADD ? a + b : a - b};
    return op == OP_MULTIPLY ? complex_product(a, b)
           : op == OP_DIVIDE ? complex_quotient(t, a, b)
           : op == OP_POWER  ? complex_power(t, a, b)
                             : not_implemented;
}

static Value float_power(Tracer *t, double a, double b) {
    if (a == 0 && b < 0 && isfinite(b))
        throw_zero_division(t);
    if (a < 0 && isfinite(a) && isfinite(b) && b != floor(b))
        return complex_power(t, a, b);
    spend(t, STEPS_PER_SLOW_OPERATION);
    double result = pow(a, b);
    if (isinf(result) && isfinite(a) && isfinite(b))
        throw_python(t, "OverflowError", "this power is too large for a float");
    return value_float(result);
}

static Value float_division(Tracer *t, Operator op, double a, double b) {
    if (b == 0)
        throw_zero_division(t);
    if (op == OP_DIVIDE)
        return value_float(a / b);
    spend(t, fabs(a / b) < 0x1p64 ? STEPS_PER_SLOW_OPERATION : 100 * STEPS_PER_SLOW_OPERATION);
    double rest = fmod(a, b), quotient = (a - rest) / b;
    bool wraps = rest != 0 && (b < 0) != (rest < 0);
    if (op == OP_MODULO)
        return value_float(wraps ? rest + b : rest != 0 ? rest : copysign(0, b));
    quotient -= wraps;
    return value_float(quotient != 0 ? floor(quotient) + (quotient - floor(quotient) > 0.5) : copysign(0, a / b));
}

static Value float_binary(Tracer *t, Operator op, double a, double b) {
    if (op == OP_ADD || op == OP_SUBTRACT || op == OP_MULTIPLY)
        return value_float(op == OP_ADD ? a + b : op == OP_SUBTRACT ? a - b : a * b);
    if (op == OP_DIVIDE || op == OP_FLOOR_DIVIDE || op == OP_MODULO)
        return float_division(t, op, a, b);
    return op == OP_POWER ? float_power(t, a, b) : not_implemented;
}

static double real_part(Value number) {
    return number.kind == VALUE_COMPLEX ? creal(number.number)
           : number.kind == VALUE_FLOAT ? number.real
                                        : (double)number.integer;
}

static double complex as_complex(Value number) {
    return number.kind == VALUE_COMPLEX ? number.number : real_part(number);
}

Value number_binary(Tracer *t, Operator op, Value a, Value b) {
    if (kind_in(a, KINDS_INTEGER) && kind_in(b, KINDS_INTEGER) && (op != OP_POWER || b.integer >= 0)) {
        Value result = integer_binary(t, op, a.integer, b.integer);
        bool logical = a.kind == VALUE_BOOL && b.kind == VALUE_BOOL && op >= OP_AND;
        return logical ? value_bool(result.integer) : result;
    }
    if (a.kind == VALUE_COMPLEX || b.kind == VALUE_COMPLEX)
        return complex_binary(t, op, as_complex(a), as_complex(b));
    return float_binary(t, op, real_part(a), real_part(b));
}

/* Has the sign of a - b, for the real parts, even where a float cannot hold the int. */
static double difference(Value a, Value b) {
    bool a_whole = kind_in(a, KINDS_INTEGER), b_whole = kind_in(b, KINDS_INTEGER);
    if (a_whole && b_whole)
        return (a.integer > b.integer) - (a.integer < b.integer);
    double x = real_part(a), y = real_part(b);
    if (x != y || a_whole == b_whole)
        return x == y ? 0 : x - y;
    if (fabs(x) == 0x1p127)
        return a_whole ? -x : x;
    return difference(a_whole ? a : value_int((Integer)x), b_whole ? b : value_int((Integer)y));
}

Value number_compare(Operator op, Value a, Value b) {
    double sign = difference(a, b);
    if (a.kind == VALUE_COMPLEX || b.kind == VALUE_COMPLEX) {
        bool equal = sign == 0 && cimag(as_complex(a)) == cimag(as_complex(b));
        return op == OP_EQUAL || op == OP_NOT_EQUAL ? value_bool(equal == (op == OP_EQUAL)) : not_implemented;
    }
    const bool outcomes[] = {sign == 0, sign != 0, sign<0, sign <= 0, sign> 0, sign >= 0};
    return value_bool(outcomes[op - OP_EQUAL]);
}

Value number_unary(Tracer *t, Operator op, Value a) {
    if (kind_in(a, KINDS_INTEGER))
        return op == OP_PLUS ? value_int(a.integer)
                             : integer_binary(t, OP_SUBTRACT, op == OP_INVERT ? -1 : 0, a.integer);
    if (op != OP_NEGATE)
        return op == OP_PLUS ? a : not_implemented;
    return a.kind == VALUE_FLOAT ? value_float(-a.real) : value_complex(-creal(a.number), -cimag(a.number));
}

Value float_to_int(Tracer *t, double whole) {
    if (!isfinite(whole))
        throw_python(t, isnan(whole) ? "ValueError" : "OverflowError", "%s cannot become an int",
                     isnan(whole) ? "NaN" : "infinity");
    if (fabs(whole) >= 0x1p127)
        throw_overflow(t);
    return value_int((Integer)whole);
}

Value unwrap_scalar(Tracer *t, Value value) {
    return value.kind == VALUE_RECORD ? call_interop(t, "number_of", &value, 1) : value;
}

Value unwrap_index(Tracer *t, Value value) {
    Value number = value.kind == VALUE_RECORD ? call_method(t, value, "__index__", NULL, 0) : value;
    return number.kind == VALUE_UNSET ? value : number;
}

Value unwrap_real(Tracer *t, Value value) {
    Value number = value.kind == VALUE_RECORD ? call_method(t, value, "__float__", NULL, 0) : value;
    return number.kind == VALUE_UNSET ? unwrap_index(t, value) : number;
}

int64_t as_int64(Tracer *t, Value value) {
    value = unwrap_index(t, value);
    if (value.kind == VALUE_DIM || value.kind == VALUE_CONDITION)
        throw_open(t, value);
    if (!kind_in(value, KINDS_INTEGER))
        throw_python(t, "TypeError", "this is of type %s; it must be an int", type_name(value));
    if (value.integer < INT64_MIN || value.integer > INT64_MAX)
        throw_unsupported(t, "this integer is too large here; the limit is 64 bits");
    return (int64_t)value.integer;
}

Dim as_dim(Tracer *t, Value value) {
    value = unwrap_index(t, value);
    return value.kind == VALUE_DIM ? value.dim : dim_constant(as_int64(t, value));
}

double as_double(Tracer *t, Value value) {
    value = unwrap_real(t, value);
    if (kind_in(value, KINDS_OPEN))
        throw_open(t, value);
    if (!kind_in(value, KINDS_REAL))
        throw_python(t, "TypeError", "this is of type %s; it must be a real number", type_name(value));
    return real_part(value);
}
