/* How much of its inputs a computation needs. */
#pragma once

#include "graph/graph.h"

/* By input, for concrete shapes: how many of its elements the results depend on. One that is repeated, by a view or by
 * a stride of 0, counts once. Different slices and indices count as if they did not overlap, up to the whole input. */
const double *graph_elements_read(const Graph *graph, const GraphNode *const *results, int result_count,
                                  const Tensor *inputs, int input_count);

/* An element that a stride of 0 repeats counts once. */
double elements_in_memory(const Tensor *tensor);
