/* Lowers, prepares and runs the nodes of the kind Call. */
#pragma once

#include "graph/calls.h"
#include "graph/schedule/engines.h"

/* What reads a search for distinct values takes x from that search. */
static inline int call_first_operand(const GraphNode *node) {
    return node_calls(node, ROUTINE_DISTINCT_COUNT) || node_calls(node, ROUTINE_DISTINCT_PLACES);
}

/* Otherwise the argument must be stored in its node's. */
static inline bool call_takes_any_dtype(const GraphNode *node, int argument) {
    return node_calls(node, ROUTINE_COMPACT) && argument == 0;
}

/* Adds what computes the node from those arguments. They are row-major, and so is the result. */
Buffer *call_lower(Operations *operations, const GraphNode *node, const Access *arguments);

Prepared call_prepare(Arena *arena, const Operation *operation, Isa isa, int threads);
bool call_run(const void *engine, EngineCall *call);
