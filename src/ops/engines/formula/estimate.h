/* The reference meaning of a formula: one element at a time, in long double, with a running bound on the error of
 * any kernel that follows the same steps in the compute dtype. */
#pragma once

#include "core/tensor.h"
#include "ops/engines/formula/formula.h"

/* The result for the element with this row-major index in every input. `terms` has room for formula->count. The
 * error is infinite where the compute dtype cannot settle the result, as when a step overflows. */
Estimate formula_estimate(const Formula *formula, const Tensor *inputs, int64_t index, Estimate *terms);

/* The same value, for less work. */
Scalar formula_value(const Formula *formula, const Tensor *inputs, int64_t index, Estimate *terms);

/* The value to store as `output`: an integer result wraps into an integer dtype, where storing would saturate, and a
 * float is rounded to the compute dtype before it is truncated. */
Scalar estimate_output(Estimate result, DType compute, DType output);

/* The entry of Plan.magnitudes for a result that is stored as `output`. */
double estimate_magnitude(Estimate result, DType compute, DType output);
