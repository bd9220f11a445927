#include "ops/old/tally.h"

#include "kernels/reduce/reduce.h"

#include <math.h>

Tally tally_new(Primitive combine, DType dtype, DType rounding) {
    return (Tally){.combine = combine,
                   .dtype = dtype,
                   .rounding = rounding,
                   .value = reduce_identity(combine, dtype),
                   .latest = {1, 1},
                   .widest = {1, 1},
                   .prefix = 1,
                   .largest_prefix = 1};
}

static bool is_finite(Scalar value) {
    return isfinite(creall(value)) && isfinite(cimagl(value));
}

static long double size_of(Scalar value) {
    return cimagl(value) == 0 ? fabsl(creall(value)) : cabsl(value);
}

static void add_to_sum(Tally *tally, const Outcome *term) {
    Scalar sum = tally->value + term->value;
    if (is_finite(sum)) {
        Scalar taken = sum - tally->value;
        tally->lost += (tally->value - (sum - taken)) + (term->value - taken);
    }
    tally->value = sum;
    tally->error += term->error;
    if (!is_finite(term->value))
        return;
    long double size = size_of(term->value);
    *(creall(term->value) < 0 ? &tally->falling : &tally->rising) += size;
    if (size <= dtype_traits(tally->dtype)->highest / 2) {
        tally->ordinary += size;
        return;
    }
    tally->extremes_differ |= cimagl(term->value) != 0 || (tally->extreme > 0 && tally->extreme != size);
    tally->extreme = size;
    tally->extreme_sum += term->value;
}

static void add_to_product(Tally *tally, const Outcome *term) {
    long double size = size_of(term->value);
    tally->value = dtype_in(tally->dtype, DTYPES_COMPLEX) ? tally->value * term->value
                                                          : creall(tally->value) * creall(term->value);
    if (term->error > 0)
        tally->error += size > term->error ? term->error / size * (1 + tally->error) : INFINITY;
    tally->has_zero |= size == 0;
    if (size == 0 || !isfinite(size))
        return;
    tally->latest = (Reach){MAX(tally->latest.high, 1) * size, MIN(tally->latest.low, 1) * size};
    tally->widest = (Reach){MAX(tally->widest.high, tally->latest.high), MIN(tally->widest.low, tally->latest.low)};
    tally->prefix *= size;
    tally->largest_prefix = MAX(tally->largest_prefix, tally->prefix);
}

static bool chooses(const Tally *tally) {
    return tally->combine == PRIMITIVE_MAX || tally->combine == PRIMITIVE_MIN;
}

void tally_add(Tally *tally, const Outcome *term) {
    Estimate pair[] = {{tally->value, tally->error}, {term->value, term->error}};
    tally->specials |= term->specials;
    if (chooses(tally) && tally->count == 0) {
        tally->value = term->value;
        tally->error = term->error;
    } else if (chooses(tally)) {
        bool settled = !isinf(tally->error) && !isinf(term->error);
        tally->value = primitive_value(tally->combine, pair, tally->dtype);
        if (tally->value != pair[0].value && !isnan(creall(pair[0].value)))
            tally->chosen = tally->count;
        tally->error = settled ? primitive_def(tally->combine)->inherited_error(pair) : INFINITY;
    } else if (dtype_in(tally->dtype, DTYPES_INTEGER)) {
        tally->value = primitive_value(tally->combine, pair, tally->dtype);
    } else if (tally->combine == PRIMITIVE_ADD) {
        add_to_sum(tally, term);
    } else {
        add_to_product(tally, term);
    }
    tally->count++;
}

/* Whether the terms of one sign, whose sizes add up to `side`, can overflow. A single one cannot. */
static bool side_overflows(const Tally *tally, long double side, long double roundoff) {
    return side != tally->extreme && side * (1 + 2 * roundoff) > dtype_traits(tally->dtype)->highest;
}

static Outcome sum_result(const Tally *tally, long double roundoff) {
    long double highest = dtype_traits(tally->dtype)->highest, size = tally->rising + tally->falling;
    long double own = 2 * roundoff * size;
    if (tally->extreme > 0 && !tally->extremes_differ && tally->extreme_sum == 0)
        own = MIN(own, tally->ordinary / 2); /* At worst the extremes swallow all the other terms. */
    Outcome result = {tally->value + tally->lost, tally->error + own, tally->specials};
    if (tally->count > 1 && dtype_in(tally->dtype, DTYPES_COMPLEX))
        result.specials |= size + own > highest ? SPECIALS_NOT_FINITE : 0;
    else if (tally->count > 1)
        result.specials |= (side_overflows(tally, tally->rising, roundoff) ? SPECIAL_PLUS_INFINITY : 0) |
                           (side_overflows(tally, tally->falling, roundoff) ? SPECIAL_MINUS_INFINITY : 0);
    Specials met = result.specials | special_of(creall(result.value));
    if (met & SPECIAL_PLUS_INFINITY && met & SPECIAL_MINUS_INFINITY)
        result.specials |= SPECIAL_NAN;
    if (!is_finite(result.value) && !dtype_in(tally->dtype, DTYPES_COMPLEX))
        result.specials &= SPECIAL_NAN;
    return result;
}

/* A kernel multiplies runs of neighbours, in one chain or in a tree. What a run loses by underflow is multiplied by the
 * factors before and after it. */
static Outcome product_result(const Tally *tally, long double roundoff) {
    const DTypeTraits *traits = dtype_traits(tally->dtype);
    bool is_complex = dtype_in(tally->dtype, DTYPES_COMPLEX);
    long double count = (long double)tally->count, least_normal = ldexpl(1, traits->min_exponent);
    long double relative = tally->error + count * roundoff * (is_complex ? 2 : 1), size = size_of(tally->value);
    bool underflows = tally->widest.low < least_normal;
    bool overflows =
        tally->specials || tally->widest.high * (is_complex ? 2 : 1) * (1 + count * roundoff) > traits->highest;
    Outcome result = {tally->value, isinf(tally->error) ? INFINITY : 0, tally->specials & SPECIAL_NAN};
    if (is_complex && (overflows || !is_finite(tally->value)))
        result.specials = SPECIALS_NOT_FINITE;
    else if (overflows && !tally->has_zero)
        result.specials |= special_of(copysignl(INFINITY, creall(tally->value)));
    if ((overflows || !is_finite(tally->value)) && (underflows || tally->has_zero))
        result.specials |= SPECIAL_NAN;
    if (!is_finite(tally->value) || tally->has_zero || isinf(tally->error))
        return result;
    long double step = count * dtype_smallest_step(tally->dtype);
    long double underflow = underflows ? step * tally->largest_prefix * MAX(tally->latest.high, 1) : 0;
    bool loses_all = underflows && step > tally->widest.low && underflow > least_normal && 8 * underflow > size;
    result.error = loses_all ? INFINITY : size * relative + underflow;
    return result;
}

Outcome tally_result(const Tally *tally) {
    if (chooses(tally) || dtype_in(tally->dtype, DTYPES_INTEGER) || tally->count == 0)
        return (Outcome){tally->value, tally->error, tally->specials};
    long double roundoff = ldexpl(1, -dtype_traits(tally->rounding)->digits);
    return tally->combine == PRIMITIVE_MUL ? product_result(tally, roundoff) : sum_result(tally, roundoff);
}
