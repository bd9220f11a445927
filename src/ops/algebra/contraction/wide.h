/* The reference's arithmetic: sums of products in long double, or wrapping at 64 bits, with a bound on how far from
 * them a right kernel may land. */
#pragma once

#include "ops/old/estimate.h"

typedef struct {
    bool integer, is_complex;
    long double roundoff, smallest_step, highest; /* of the compute dtype */
} Arithmetic;

Arithmetic arithmetic_of(DType compute);

typedef struct {
    Scalar value;      /* an integer's is its low 64 bits, unsigned */
    long double size;  /* the summed magnitudes of its finite terms */
    long double error; /* that its terms inherit; infinite if the compute dtype cannot settle the value */
    Specials specials;
} Sum;

/* One element of a factor, small enough to multiply at speed. */
typedef struct {
    union {
        double real;
        uint64_t bits;
    };
    double imaginary;
    double size, error; /* a value that is not finite has size 0 */
    Specials specials;
} Entry;

Sum sum_of_one(const Arithmetic *arithmetic, const Outcome *term);
Sum sum_add(const Arithmetic *arithmetic, Sum x, Sum y);
Sum sum_scale(const Arithmetic *arithmetic, Scalar scale, Sum x);
Sum sum_of_products(const Arithmetic *arithmetic, const Entry *a, const Entry *b, int64_t count);

/* Counts the error of adding its terms in the compute dtype. The result is a single term. */
Sum sum_settle(const Arithmetic *arithmetic, Sum sum);

Entry entry_of(const Arithmetic *arithmetic, Sum sum);
