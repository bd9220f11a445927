/* The Sample kind: a table read at positions between its elements. */
#pragma once

#include "graph/kinds.h"
#include "kernels/sample/reading.h"

typedef struct {
    Readings readings;
    int of_sizes; /* it reads the absolute values; an int, which leaves no padding */
} SampleDetails;

static inline const SampleDetails *sample_details(const GraphNode *node) {
    return node->details;
}

/* `arguments` are the table, whose dtype the result has, and then the coordinates of each reading in turn. All are
 * floats. The coordinates broadcast together, and with the table on the axes that are not read. Unused
 * readings are zero. */
const GraphNode *graph_sample(Graph *graph, const GraphNode *const *arguments, int count, const SampleDetails *details);

/* Whether it makes new values, and does not only choose elements. */
bool sample_blends(const GraphNode *sample);
