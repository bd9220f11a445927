/* What the rule cann-bench takes from the operator: thresholds, index outputs and a native run. */
#pragma once

#include "harness/judge/pairing.h"

/* Gives the tolerance the operator's own threshold for that dtype, unless it has one. */
Tolerance benchmark_tolerance(const Job *job, DType dtype, Tolerance tolerance);

/* How many of the first outputs are compared with the reference's. The others are indices. */
int benchmark_compared_outputs(const Job *job);

/* Compares failed pairs again, with the allowance that the errors of opsrun's own kernel give. */
bool benchmark_allow_native_errors(Job *job, Reference *reference, Pairing *pairs, int count, GError **error);

/* An index must point at the right value, where the benchmark looks at it at all. */
bool benchmark_judge_indices(Job *job, Reference *reference, const Tensor *got, GError **error);
