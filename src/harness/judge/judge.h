/* Holds a result against the reference's, by the operator's own judge.
 *
 * `got` holds one row-major tensor per output. A wrong result is a STATUS_FAILED error, and each comparison made is
 * noted in the job's result, as is a golden that proves little. */
#pragma once

#include "harness/judge/reference.h"

bool judge_outputs(Job *job, Reference *reference, const Tensor *got, GError **error);
