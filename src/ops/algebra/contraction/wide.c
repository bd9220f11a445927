#include "ops/algebra/contraction/wide.h"

#include <float.h>
#include <math.h>

enum {
    LONGEST_RUN = 1024, /* terms that are added one after another */
    SUM_ROUNDINGS = 2,  /* what adding costs a right kernel, in roundoffs of the summed magnitudes */
    SIGN_SLACK = 4,     /* a value within this many errors of 0 may have either sign */
};

Arithmetic arithmetic_of(DType compute) {
    const DTypeTraits *traits = dtype_traits(compute);
    return (Arithmetic){dtype_in(compute, DTYPES_INTEGER), dtype_in(compute, DTYPES_COMPLEX),
                        ldexpl(1, -traits->digits), dtype_smallest_step(compute), traits->highest};
}

static uint64_t bits_of(Scalar whole) {
    return creall(whole) < 0 ? -(uint64_t)-creall(whole) : (uint64_t)creall(whole);
}

static bool is_finite(Scalar value) {
    return isfinite(creall(value)) && isfinite(cimagl(value));
}

static long double finite_size(Scalar value) {
    return !is_finite(value) ? 0 : cimagl(value) == 0 ? fabsl(creall(value)) : cabsl(value);
}

static bool sign_in_doubt(Scalar value, long double error) {
    return error > 0 && is_finite(value) && finite_size(value) <= SIGN_SLACK * error;
}

Sum sum_of_one(const Arithmetic *arithmetic, const Outcome *term) {
    if (arithmetic->integer)
        return (Sum){.value = bits_of(term->value)};
    return (Sum){term->value, finite_size(term->value), term->error, term->specials};
}

Sum sum_add(const Arithmetic *arithmetic, Sum x, Sum y) {
    if (arithmetic->integer)
        return (Sum){.value = bits_of(x.value) + bits_of(y.value)};
    return (Sum){x.value + y.value, x.size + y.size, x.error + y.error, x.specials | y.specials};
}

Sum sum_scale(const Arithmetic *arithmetic, Scalar scale, Sum x) {
    if (arithmetic->integer)
        return (Sum){.value = bits_of(scale) * bits_of(x.value)};
    if (scale == 1)
        return x;
    Scalar value = arithmetic->is_complex ? scale * x.value : creall(scale) * creall(x.value);
    bool any_special = x.specials || (!is_finite(scale) && sign_in_doubt(x.value, x.error));
    return (Sum){value, finite_size(value),
                 isinf(x.error) ? INFINITY : finite_size(scale) * x.error + arithmetic->smallest_step,
                 any_special ? SPECIALS_NOT_FINITE : 0};
}

static Sum integer_products(const Entry *a, const Entry *b, int64_t count) {
    uint64_t sum = 0;
    for (int64_t k = 0; k < count; k++)
        sum += a[k].bits * b[k].bits;
    return (Sum){.value = sum};
}

static Scalar complex_products(const Entry *a, const Entry *b, int64_t count) {
    long double real = 0, imaginary = 0;
    for (int64_t k = 0; k < count; k++) {
        real += (long double)a[k].real * b[k].real - (long double)a[k].imaginary * b[k].imaginary;
        imaginary += (long double)a[k].real * b[k].imaginary + (long double)a[k].imaginary * b[k].real;
    }
    return scalar_from_parts(real, imaginary);
}

/* Whether an infinity meets a factor that a kernel may hold as zero, or with the other sign. */
static bool infinity_in_doubt(const Entry *a, const Entry *b, int64_t count) {
    for (int64_t k = 0; k < count; k++)
        if ((isinf(a[k].real) && sign_in_doubt(b[k].real, b[k].error)) ||
            (isinf(b[k].real) && sign_in_doubt(a[k].real, a[k].error)))
            return true;
    return false;
}

static Sum inexact_products(const Arithmetic *arithmetic, const Entry *a, const Entry *b, int64_t count) {
    long double real = 0, size = 0;
    double error = 0;
    Specials specials = 0;
    for (int64_t k = 0; k < count; k++) {
        real += (long double)a[k].real * b[k].real;
        size += (long double)a[k].size * b[k].size;
        error += a[k].error * (b[k].size + b[k].error) + a[k].size * b[k].error;
        specials |= a[k].specials | b[k].specials;
    }
    bool any_special = specials || (!isfinite(real) && infinity_in_doubt(a, b, count));
    return (Sum){arithmetic->is_complex ? complex_products(a, b, count) : real, size,
                 isnan(error) ? INFINITY : error + (long double)count * arithmetic->smallest_step / 2,
                 any_special ? SPECIALS_NOT_FINITE : 0};
}

Sum sum_of_products(const Arithmetic *arithmetic, const Entry *a, const Entry *b, int64_t count) {
    if (arithmetic->integer)
        return integer_products(a, b, count);
    if (count <= LONGEST_RUN)
        return inexact_products(arithmetic, a, b, count);
    int64_t half = count / 2;
    return sum_add(arithmetic, sum_of_products(arithmetic, a, b, half),
                   sum_of_products(arithmetic, a + half, b + half, count - half));
}

/* What some order of the terms overflows to. That order also decides which parts of a complex infinity are NaN. */
static Specials overflow_of(const Arithmetic *arithmetic, Sum sum, long double error) {
    bool overflows = sum.size + error > arithmetic->highest;
    if (arithmetic->is_complex)
        return overflows || sum.specials || !is_finite(sum.value) ? SPECIALS_NOT_FINITE : 0;
    if (!is_finite(sum.value))
        return overflows || sum.specials ? SPECIAL_NAN : 0;
    bool rises =
        (sum.size + creall(sum.value)) / 2 + error > arithmetic->highest || sum.specials & SPECIAL_PLUS_INFINITY;
    bool falls =
        (sum.size - creall(sum.value)) / 2 + error > arithmetic->highest || sum.specials & SPECIAL_MINUS_INFINITY;
    return sum.specials | (rises ? SPECIAL_PLUS_INFINITY : 0) | (falls ? SPECIAL_MINUS_INFINITY : 0) |
           (rises && falls ? SPECIAL_NAN : 0);
}

Sum sum_settle(const Arithmetic *arithmetic, Sum sum) {
    if (arithmetic->integer)
        return sum;
    long double error = sum.error + SUM_ROUNDINGS * arithmetic->roundoff * sum.size;
    bool has_digits = isfinite(creall(sum.value)) || (arithmetic->is_complex && isfinite(cimagl(sum.value)));
    return (Sum){sum.value, finite_size(sum.value), has_digits ? error : 0, overflow_of(arithmetic, sum, error)};
}

Entry entry_of(const Arithmetic *arithmetic, Sum sum) {
    if (arithmetic->integer)
        return (Entry){.bits = bits_of(sum.value)};
    return (Entry){.real = (double)creall(sum.value),
                   .imaginary = (double)cimagl(sum.value),
                   .size = (double)sum.size,
                   .error = sum.size > DBL_MAX ? INFINITY : (double)sum.error,
                   .specials = sum.specials};
}
