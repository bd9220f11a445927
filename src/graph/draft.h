/* For the files of kinds/: how a node enters its graph. */
#pragma once

#include "graph/kinds.h"

typedef struct {
    const Kind *kind;
    DType dtype;
    int rank;
    Dim dims[GRAPH_MAX_RANK];
    const GraphNode *const *arguments;
    int argument_count;
    const void *details; /* compared by its bytes, so any padding is zero */
    size_t details_size;
} Draft;

/* A draft with the dtype and the shape of `like`. */
Draft draft_like(const Kind *kind, const GraphNode *like);

/* Copies all that the draft points to, or finds the equal node. */
const GraphNode *graph_add(Graph *graph, const Draft *draft);

/* The same node in another graph, with these arguments from that one. */
const GraphNode *graph_copy(Graph *graph, const GraphNode *node, const GraphNode *const *arguments);

/* As graph_add, for a kind whose details are AxisDetails. */
const GraphNode *graph_add_along(Graph *graph, Draft draft, AxisDetails details, const GraphNode *const *arguments,
                                 int count);

/* False if the graph has a fault, or one of the nodes is NULL. */
bool graph_accepts(const Graph *graph, const GraphNode *const *nodes, int count);

/* Each is false, with the graph's fault set, if it does not hold. */
bool graph_check_rank(Graph *graph, int rank);
bool graph_check_axes(Graph *graph, const GraphNode *x, AxisSet axes);
bool graph_check_axis(Graph *graph, const GraphNode *x, int axis);
bool graph_check_dtype(Graph *graph, const char *what, const GraphNode *x, DTypeSet allowed);
bool graph_check_fold(Graph *graph, const GraphNode *x, Primitive combine);
bool graph_check_indices(Graph *graph, const GraphNode *x, const GraphNode *indices, int axis);
bool graph_check_alike(Graph *graph, const char *what, const GraphNode *x, const GraphNode *other); /* dtype and rank */

/* Widens the draft's extents to what they and x's broadcast to, but on the `kept` axes. */
bool draft_broadcast(Graph *graph, Draft *draft, const GraphNode *x, AxisSet kept);

bool graph_require(Graph *graph, Dim left, Ordering comparison, Dim right);

const char *node_shape_text(const Graph *graph, const GraphNode *node);
