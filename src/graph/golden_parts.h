/* What golden.c shares with appeal.c. */
#pragma once

#include "graph/golden.h"
#include "graph/variance/rewrite.h"

Graph *golden_new_graph(const Graph *old);

Estimated before_storing(Rewrite *rewrite, const GraphNode *node, DType stored);
bool has_leeway(const Estimated *x);

typedef const GraphNode *Leeway(Rewrite *rewrite, const Estimated *x, DType stored, bool above);
Golden golden_of(Rewrite *rewrite, const GraphNode *result, DType stored, Leeway *leeway);
