#include "ops/engines/formula/primitive.h"

#include <math.h>
#include <string.h>

static long double real(Estimate x) {
    return creall(x.value);
}

static long double size(Estimate x) {
    return cabsl(x.value);
}

static Scalar wide_identity(const Estimate *x) {
    return x[0].value;
}

static Scalar wide_neg(const Estimate *x) {
    return -real(x[0]);
}

static Scalar wide_abs(const Estimate *x) {
    return size(x[0]);
}

static Scalar wide_relu(const Estimate *x) {
    return real(x[0]) < 0 ? 0 : real(x[0]);
}

static Scalar wide_add(const Estimate *x) {
    return x[0].value + x[1].value;
}

static Scalar wide_sub(const Estimate *x) {
    return x[0].value - x[1].value;
}

static Scalar wide_mul(const Estimate *x) {
    return real(x[0]) * real(x[1]);
}

static Scalar wide_div(const Estimate *x) {
    return real(x[0]) / real(x[1]);
}

static Scalar wide_max(const Estimate *x) {
    return isunordered(real(x[0]), real(x[1])) ? NAN : fmaxl(real(x[0]), real(x[1]));
}

static Scalar wide_min(const Estimate *x) {
    return isunordered(real(x[0]), real(x[1])) ? NAN : fminl(real(x[0]), real(x[1]));
}

static long double same_error(const Estimate *x) {
    return x[0].error;
}

static long double sum_error(const Estimate *x) {
    return x[0].error + x[1].error;
}

static long double product_error(const Estimate *x) {
    return size(x[0]) * x[1].error + size(x[1]) * x[0].error + x[0].error * x[1].error;
}

static long double quotient_error(const Estimate *x) {
    if (size(x[1]) <= x[1].error)
        return INFINITY;
    return (x[0].error + size(x[0]) / size(x[1]) * x[1].error) / (size(x[1]) - x[1].error);
}

/* The error of the argument that is chosen, or of either where rounding could change the choice. */
static long double choice_error(const Estimate *x, bool chooses_first) {
    if (fabsl(real(x[0]) - real(x[1])) <= sum_error(x))
        return fmaxl(x[0].error, x[1].error);
    return chooses_first ? x[0].error : x[1].error;
}

static long double max_error(const Estimate *x) {
    return choice_error(x, real(x[0]) > real(x[1]));
}

static long double min_error(const Estimate *x) {
    return choice_error(x, real(x[0]) < real(x[1]));
}

static const PrimitiveDef primitives[PRIMITIVE_COUNT] = {
    [PRIMITIVE_IDENTITY] = {"identity", 1, DTYPES_FLOAT, wide_identity, same_error, 0},
    [PRIMITIVE_NEG] = {"neg", 1, DTYPES_FLOAT, wide_neg, same_error, 0},
    [PRIMITIVE_ABS] = {"abs", 1, DTYPES_FLOAT, wide_abs, same_error, 0},
    [PRIMITIVE_RELU] = {"relu", 1, DTYPES_FLOAT, wide_relu, same_error, 0},
    [PRIMITIVE_ADD] = {"add", 2, DTYPES_FLOAT, wide_add, sum_error, 1},
    [PRIMITIVE_SUB] = {"sub", 2, DTYPES_FLOAT, wide_sub, sum_error, 1},
    [PRIMITIVE_MUL] = {"mul", 2, DTYPES_FLOAT, wide_mul, product_error, 1},
    [PRIMITIVE_DIV] = {"div", 2, DTYPES_FLOAT, wide_div, quotient_error, 1},
    [PRIMITIVE_MAX] = {"max", 2, DTYPES_FLOAT, wide_max, max_error, 0},
    [PRIMITIVE_MIN] = {"min", 2, DTYPES_FLOAT, wide_min, min_error, 0},
};

const PrimitiveDef *primitive_def(Primitive primitive) {
    return &primitives[primitive];
}

Primitive primitive_named(const char *name) {
    for (Primitive primitive = 0; primitive < PRIMITIVE_COUNT; primitive++)
        if (strcmp(primitives[primitive].name, name) == 0)
            return primitive;
    g_assert_not_reached();
}
