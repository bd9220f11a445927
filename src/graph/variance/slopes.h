/* How much of its arguments' variance a smooth primitive passes on. */
#pragma once

#include "graph/variance/rewrite.h"

/* `result` is the primitive's value. NULL if the arguments are exact. */
const GraphNode *inherited_variance(Rewrite *rewrite, Primitive primitive, const Estimated *const *arguments,
                                    const GraphNode *result);
