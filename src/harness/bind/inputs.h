/* Matches a case's inputs to its operator's slots. */
#pragma once

#include "harness/job.h"

/* `parameters` holds, by slot, the inputs that were given under attrs. */
bool bind_inputs(Job *job, const Node *const *parameters, GError **error);
