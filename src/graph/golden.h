/* What a result is judged by: graphs for the golden values and their tolerances. */
#pragma once

#include "core/golden_run.h"
#include "graph/graph.h"

typedef struct {
    const GraphNode *value;

    /* Float64, of the value's shape: how far a right kernel may lie to each side. Both are NULL if it is exact, and are
     * one node if they are equal. */
    const GraphNode *below, *above;

    const GraphNode *rulings; /* of an appeal: a uint8 Ruling for each element */

    LeewayTraits traits;
    bool either_zero;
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

/* The same values at less cost, with leeways that may be too small or missing. Most right results need no more. */
Graph *glance_graph(const Judged *judged, Golden *goldens);
