/* Nodes of the kind Call: routines that pick some rows, as many as the data decides. As build.h's functions do, each
 * checks its arguments, and returns NULL on a fault.
 *
 * No shape in a graph depends on data. Such a node has room for the most rows that there could be, and another node
 * counts them. The rows past that count hold anything, so they must not be used as indices. */
#pragma once

#include "graph/kinds.h"
#include "kernels/select/suppress.h"

/* The distinct values of a real or bool vector, as kernels/select/distinct.h has them. Values are told apart once they
 * are rounded to their dtype. */
const GraphNode *graph_distinct(Graph *graph, const GraphNode *x, bool merges_nans);

/* Of such a node: a bool for each row, true for those that hold a value; and the int64 row of each element of x. */
const GraphNode *graph_distinct_mask(Graph *graph, const GraphNode *distinct);
const GraphNode *graph_distinct_places(Graph *graph, const GraphNode *distinct);

/* Whether greedy suppression keeps each of the float64 `boxes`, [N, 4], which are in order of preference. */
const GraphNode *graph_suppress(Graph *graph, const GraphNode *boxes, SuppressionRule rule);

/* The rows that a bool vector picks. This node is only for handing a result over, and is never run: its arguments are
 * a node with those rows first, and their int64 count. */
const GraphNode *graph_selection(Graph *graph, const GraphNode *rows, const GraphNode *mask);

/* The arguments are as listed. */
typedef enum {
    ROUTINE_DISTINCT,        /* x */
    ROUTINE_DISTINCT_COUNT,  /* x, distinct */
    ROUTINE_DISTINCT_PLACES, /* x, distinct */
    ROUTINE_SUPPRESS,        /* boxes */
    ROUTINE_COMPACT,         /* rows, mask */
    ROUTINE_SELECTION,       /* rows, count */
    ROUTINE_COUNT
} Routine;

enum { CALL_MAX_ARGUMENTS = 2 };

/* It has no padding. */
typedef struct {
    Routine routine;
    int nan_rule; /* true if NaNs merge, or suppress */
    double threshold, epsilon;
} CallDetails;

static inline const CallDetails *call_details(const GraphNode *node) {
    return node->details;
}

static inline bool node_calls(const GraphNode *node, Routine routine) {
    return node_is(node, KIND_CALL) && call_details(node)->routine == routine;
}

static inline SuppressionRule suppression_rule(const GraphNode *node) {
    const CallDetails *details = call_details(node);
    return (SuppressionRule){details->threshold, details->epsilon, details->nan_rule};
}
