/* Holds a result against the reference's, by the operator's own judge.
 *
 * `got` holds one row-major tensor per output. A wrong result is a STATUS_FAILED error, and each comparison made is
 * noted in the job's result, as is a golden that proves little. */
#pragma once

#include "harness/job.h"

/* Executes the reference, with its leeways. */
const Plan *judge_run_reference(Job *job, GError **error);

bool judge_outputs(Job *job, const Plan *reference, const Tensor *got, GError **error);
