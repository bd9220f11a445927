/* Holds a result against what the case expects. */
#pragma once

#include "harness/judge/reference.h"

/* Judges the outputs that have an `expect`, as judge_outputs does all. With no `reference`, it runs one if it needs to.
 */
bool judge_expectations(Job *job, Reference *reference, const Tensor *got, GError **error);
