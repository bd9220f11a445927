/* Types a case's nodes against its operator's record. */
#pragma once

#include "harness/job.h"

/* Fills job->problem, but for its outputs and route, and job->inputs. */
bool bind_case(Job *job, GError **error);
