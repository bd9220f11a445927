/* Times a plan whose tensors are ready. Only execution is timed. */
#pragma once

#include "core/result.h"
#include "ops/plan.h"

/* Times one call. The result lives in the plan's arena; NULL if the call fails. */
const Timing *time_once(const Plan *plan, GError **error);

/* Warms up, then samples until the median's interval is tight or `seconds` are spent. */
const Timing *time_repeatedly(const Plan *plan, double seconds, GError **error);

/* Adds the statistics of a timing's samples, and the plan's costs. */
const Timing *timing_complete(const Plan *plan, Timing timing);
