/* The work that a chip's matrix unit must do for a graph whose shapes are concrete. */
#pragma once

#include "graph/evaluation.h"
#include "graph/golden.h"

/* Two operations for each multiply-add of a contraction. Those that a fixed mask hides, as a causal one does, are left
 * out. It may add nodes to the graph. */
double graph_product_operations(Graph *graph, const Judged *judged, const FusedOptions *options);
