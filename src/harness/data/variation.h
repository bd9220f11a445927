/* Other data for an input, to show up a kernel that remembers its answer. */
#pragma once

#include "harness/data/source.h"

/* Like source_load, which is variation 0. In any other, a random fill is drawn again within its range, and the
 * elements of anything else change places. So a tensor stays as it was only if it can hold just one value, or
 * keeps its order. */
bool source_load_variation(const Source *source, int variation, const Tensor *storage, const PlanOptions *options,
                           GError **error);
