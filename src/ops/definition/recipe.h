/* An elementwise built-in takes the same steps whatever the shapes, so the cases of a long table can share one trace.
 */
#pragma once

#include "ops/problem.h"

/* All that the steps depend on: the operator, the dtypes and the attributes. NULL for a problem that cannot share. */
const char *recipe_key(const Problem *problem, DType y_dtype);

/* Keeps the steps that lead to the problem's first output, if they are all maps. */
void recipe_keep(const char *key, const Problem *problem);

/* Takes those steps from this problem's inputs; NULL if none are kept. */
const GraphNode *recipe_follow(const char *key, Problem *problem);
