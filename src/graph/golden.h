/* What a result is judged by: graphs for the golden values and their tolerances, and for a second look at what misses
 * them. */
#pragma once

#include "core/leeway.h"
#include "graph/graph.h"

typedef struct {
    const GraphNode *value;

    /* Float64, of the value's shape: how far a right kernel may lie to each side. Both are NULL if it is exact, and are
     * one node if they are equal. */
    const GraphNode *below, *above;

    bool rounds; /* to the output's dtype, which those leave out */
    bool either_zero, keeps_sign;
} Golden;

/* Each result is to be stored in the dtype beside it. */
typedef struct {
    const Graph *graph;
    const GraphNode *const *results;
    const DType *dtypes;
    int count;
} Judged;

/* A new graph with the same inputs, and a Golden for each result. The graph may have a fault. */
Graph *golden_graph(const Judged *judged, Golden *goldens);

/* A new graph with one more input, number `got_input`, that holds a kernel's values for one result. `*rulings` is a
 * uint8 node with a Ruling for each element. Looking for what an overflow leaves costs the most, and needs
 * `not_finite`. */
Graph *appeal_graph(const Judged *judged, int result, int got_input, DType got, bool not_finite,
                    const GraphNode **rulings);
