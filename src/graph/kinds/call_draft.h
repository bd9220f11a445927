/* For the files that make nodes of the kind Call. Their naive loops compute the whole node at its first element. */
#pragma once

#include "graph/draft.h"
#include "graph/kinds/call.h"

/* Adds the draft, with these details. `second` may be NULL. */
static inline const GraphNode *graph_add_call(Graph *graph, Draft draft, CallDetails details, const GraphNode *first,
                                              const GraphNode *second) {
    const GraphNode *arguments[CALL_MAX_ARGUMENTS] = {first, second};
    draft.arguments = arguments;
    draft.argument_count = second ? 2 : 1;
    draft.details = &details;
    draft.details_size = sizeof details;
    return graph_add(graph, &draft);
}
