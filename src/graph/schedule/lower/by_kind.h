/* The lowerings that have a file of their own. Each is for a node with at least one element. */
#pragma once

#include "graph/schedule/lower/lowering.h"

typedef Value *KindLowering(Lowering *lowering, const GraphNode *node);

KindLowering lower_concat;
KindLowering lower_reduce, lower_contract, lower_scan, lower_sort;
KindLowering lower_gather, lower_scatter, lower_sample;
KindLowering lower_call;
KindLowering lower_loop;

/* A join that is only a part of another along a different axis, as in the pad of an image, goes straight into that.
 * One that is only summed is not made at all. */
const int *find_nesting(const Computation *computation, const bool *needed);
