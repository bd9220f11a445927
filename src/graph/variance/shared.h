/* Errors that a whole line has in common, which a variance for each element cannot show. */
#pragma once

#include "graph/variance/rewrite.h"

/* Whether the results would be the same for any other finite values of this old maximum, as a softmax is for the one
 * that it subtracts. Its error then reaches none of them. */
bool peak_cancels(const Rewrite *rewrite, const GraphNode *peak);

/* What an old sum inherits from values that all its terms were lately made from; or NULL. */
const GraphNode *shared_variance(Rewrite *rewrite, const GraphNode *sum);
