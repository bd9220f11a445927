/* The reference meaning of a formula: one element at a time, in long double, with a running bound on the error of
 * any kernel that follows the same steps in the compute dtype. */
#pragma once

#include "core/leeway.h"
#include "core/tensor.h"
#include "kernels/formula/formula.h"

/* An estimate, with what an overflow may have put in its place. The error is infinite where no bound is known. */
typedef struct {
    Scalar value;
    long double error;
    Specials specials;
} Outcome;

typedef struct {
    const Tensor *inputs;
    Outcome *terms; /* room for formula->count */

    /* Optional, by input: the value of one that has no data, and else the doubt that its element carries. */
    const Outcome *carried;
    DType rounding; /* whose digits a right kernel keeps, if fewer than the compute dtype's; else DTYPE_NONE */
} Evaluation;

/* The result for the element with this row-major index in every input. It lies in evaluation->terms. */
const Outcome *formula_estimate(const Formula *formula, const Evaluation *evaluation, int64_t index);

/* The same value with no error, for less work. */
const Outcome *formula_value(const Formula *formula, const Evaluation *evaluation, int64_t index);

/* Which of SPECIALS_NOT_FINITE a real value is, or 0. */
Specials special_of(long double value);

/* The value to store as `output`: an integer result wraps into an integer dtype, where storing would saturate, and a
 * float is rounded to the compute dtype before it is truncated. */
Scalar estimate_output(Scalar value, DType compute, DType output);

/* Fills in one element's leeway, for a result that is stored as `output`. */
void estimate_leeway(const Outcome *result, DType compute, DType output, const Leeway *leeway, int64_t index);

/* Widens the leeway of a sum for one more exact term. */
void leeway_add_term(const Leeway *leeway, int64_t index, Scalar term, DType compute);
