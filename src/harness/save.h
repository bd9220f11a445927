/* Writes a job's tensors into its folder under --out. */
#pragma once

#include "harness/job.h"

/* Refuses, before any work is done, to write over an input or outside --out. */
bool save_check(const Job *job, GError **error);

/* No file takes its name until all are written. */
bool save_outputs(Job *job, const Plan *plan, GError **error);
