/* Holds a result against the reference's, by the operator's own judge. */
#pragma once

#include "harness/job.h"

/* Plans the reference with room for its magnitudes. The caller gives it inputs and outputs, and executes it. */
Plan *judge_plan_reference(Job *job, GError **error);

/* `got` holds one row-major tensor per output. A wrong result is a STATUS_FAILED error. */
bool judge_outputs(const Plan *reference, const Tensor *got, GError **error);
