#include "ops/algebra/contraction/wide.h"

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

Sum sum_of_one(const Arithmetic *arithmetic, Estimate term) {
    if (arithmetic->integer)
        return (Sum){.value = bits_of(term.value)};
    return (Sum){term.value, finite_size(term.value), term.error};
}

Sum sum_add(const Arithmetic *arithmetic, Sum x, Sum y) {
    if (arithmetic->integer)
        return (Sum){.value = bits_of(x.value) + bits_of(y.value)};
    return (Sum){x.value + y.value, x.size + y.size, x.error + y.error};
}

Sum sum_scale(const Arithmetic *arithmetic, Scalar scale, Sum x) {
    if (arithmetic->integer)
        return (Sum){.value = bits_of(scale) * bits_of(x.value)};
    if (scale == 1)
        return x;
    Scalar value = arithmetic->is_complex ? scale * x.value : creall(scale) * creall(x.value);
    bool lost = isinf(x.error) || (!is_finite(scale) && sign_in_doubt(x.value, x.error));
    return (Sum){value, finite_size(value), lost ? INFINITY : finite_size(scale) * x.error + arithmetic->smallest_step};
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
    long double real = 0;
    double size = 0, error = 0;
    for (int64_t k = 0; k < count; k++) {
        real += (long double)a[k].real * b[k].real;
        size += a[k].size * b[k].size;
        error += a[k].error * (b[k].size + b[k].error) + a[k].size * b[k].error;
    }
    bool lost = isnan(error) || (!isfinite(real) && infinity_in_doubt(a, b, count));
    return (Sum){arithmetic->is_complex ? complex_products(a, b, count) : real, size,
                 lost ? INFINITY : error + (long double)count * arithmetic->smallest_step / 2};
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

Sum sum_settle(const Arithmetic *arithmetic, Sum sum) {
    if (arithmetic->integer)
        return sum;
    long double error = sum.error + SUM_ROUNDINGS * arithmetic->roundoff * sum.size;
    /* Some order of the terms may overflow; and that order decides which parts of a complex infinity are NaN. */
    bool lost = sum.size + error > arithmetic->highest || (arithmetic->is_complex && !is_finite(sum.value));
    return (Sum){sum.value, finite_size(sum.value), lost ? INFINITY : is_finite(sum.value) ? error : 0};
}

Entry entry_of(const Arithmetic *arithmetic, Sum sum) {
    if (arithmetic->integer)
        return (Entry){.bits = bits_of(sum.value)};
    return (Entry){.real = (double)creall(sum.value),
                   .imaginary = (double)cimagl(sum.value),
                   .size = (double)sum.size,
                   .error = sum.size > arithmetic->highest ? INFINITY : (double)sum.error};
}
