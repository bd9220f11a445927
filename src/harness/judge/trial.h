/* Runs a plan on buffers that show what it did to them: fenced on both sides, with outputs and workspace poisoned
 * and inputs copied. The poison is NaN in every float dtype, and no likely integer. */
#pragma once

#include "harness/job.h"

/* In place of job_load_inputs and job_allocate_outputs. */
bool trial_arm(Job *job, Plan *plan, GError **error);

/* Poisons the outputs and the workspace again, for another call. */
void trial_poison(const Plan *plan);

/* A broken fence or a changed input is a STATUS_FAILED error. */
bool trial_inspect(const Job *job, const Plan *plan, GError **error);

/* Whether a row-major tensor's element still holds the poison. */
bool trial_is_unwritten(const Tensor *tensor, int64_t index);
