#include "ops/engines/reduce/tally.h"

#include "ops/engines/reduce/reduce.h"

#include <math.h>

Tally tally_new(Primitive combine, DType dtype) {
    long double one = combine == PRIMITIVE_MUL;
    return (Tally){
        .combine = combine, .dtype = dtype, .value = reduce_identity(combine, dtype), .large = one, .small = one};
}

static bool is_finite(Scalar value) {
    return isfinite(creall(value)) && isfinite(cimagl(value));
}

static long double size_of(Scalar value) {
    return cimagl(value) == 0 ? fabsl(creall(value)) : cabsl(value);
}

static void add_to_sum(Tally *tally, Estimate term) {
    Scalar sum = tally->value + term.value;
    if (is_finite(sum)) {
        Scalar taken = sum - tally->value;
        tally->lost += (tally->value - (sum - taken)) + (term.value - taken);
    }
    tally->value = sum;
    tally->error += term.error;
    tally->large += is_finite(term.value) ? size_of(term.value) : 0;
}

static void add_to_product(Tally *tally, Estimate term) {
    long double size = size_of(term.value);
    tally->value =
        dtype_in(tally->dtype, DTYPES_COMPLEX) ? tally->value * term.value : creall(tally->value) * creall(term.value);
    if (term.error > 0)
        tally->error += size > term.error ? term.error / size * (1 + tally->error) : INFINITY;
    if (size > 0 && isfinite(size))
        *(size > 1 ? &tally->large : &tally->small) *= size;
}

static bool chooses(const Tally *tally) {
    return tally->combine == PRIMITIVE_MAX || tally->combine == PRIMITIVE_MIN;
}

void tally_add(Tally *tally, Estimate term) {
    Estimate pair[] = {{tally->value, tally->error}, term};
    if (chooses(tally) && tally->count == 0) {
        tally->value = term.value;
        tally->error = term.error;
    } else if (chooses(tally)) {
        bool settled = !isinf(tally->error) && !isinf(term.error);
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

/* Some order of the factors meets the smallest partial product first, and multiplies its underflow by the rest. */
static long double product_error(const Tally *tally, long double roundoff) {
    bool is_complex = dtype_in(tally->dtype, DTYPES_COMPLEX);
    bool underflows = tally->small < ldexpl(1, dtype_traits(tally->dtype)->min_exponent);
    if (!is_finite(tally->value))
        return underflows ? INFINITY : 0;
    long double count = (long double)tally->count;
    return size_of(tally->value) * (tally->error + count * roundoff * (is_complex ? 2 : 1)) +
           (underflows ? count * dtype_smallest_step(tally->dtype) * tally->large : 0);
}

Estimate tally_result(const Tally *tally) {
    if (chooses(tally) || dtype_in(tally->dtype, DTYPES_INTEGER) || tally->count == 0)
        return (Estimate){tally->value, tally->error};
    const DTypeTraits *traits = dtype_traits(tally->dtype);
    long double roundoff = ldexpl(1, -traits->digits);
    Scalar value = tally->value + tally->lost;
    bool may_overflow = tally->count > 1 && tally->large > traits->highest;
    /* One bound serves both parts of a complex value, so it says nothing once either is not finite. */
    if (isinf(tally->error) || may_overflow || (dtype_in(tally->dtype, DTYPES_COMPLEX) && !is_finite(value)))
        return (Estimate){value, INFINITY};
    if (tally->combine == PRIMITIVE_MUL)
        return (Estimate){value, product_error(tally, roundoff)};
    return (Estimate){value, tally->error + 2 * roundoff * tally->large};
}
