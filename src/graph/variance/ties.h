/* What follows from an index that a tie or a close call leaves open: it may be any of the tied ones, and what is read
 * or written through it lies between the least and the greatest that they give. */
#pragma once

#include "graph/variance/rewrite.h"

/* The keys of each line fall into numbered groups, within which a kernel may have any order. */
struct Ties {
    const GraphNode *chosen;          /* the golden's indices */
    const GraphNode *group_of_chosen; /* in their shape */
    const GraphNode *group_of_key;    /* in the keys' shape; one past the last for a key that no kernel chooses */
    int axis;
};

/* Of the chosen indices themselves. `origin` is their old node. */
Estimated estimate_tied(Rewrite *rewrite, const GraphNode *origin, Ties ties);

/* For an index with ties: where in its origin each element is from, row-major; and those elements of `x`, which has
 * the origin's shape. */
const GraphNode *places_of(Rewrite *rewrite, const Estimated *index);
const GraphNode *at_places(Rewrite *rewrite, const Estimated *index, const GraphNode *x);

/* `x`, as int64, less what has been added to the index since it was chosen. */
const GraphNode *unshifted(Rewrite *rewrite, const Estimated *index, const GraphNode *x);

/* Whether the index is open, and may have the value `x`, with which it broadcasts. */
const GraphNode *is_among_tied(Rewrite *rewrite, const Estimated *index, const GraphNode *x);

/* Each widens `plain`, the old node's estimate if the golden's indices are taken and the last writer wins. */
Estimated estimate_open_gather(Rewrite *rewrite, const GraphNode *gather, Estimated plain);
Estimated estimate_open_scatter(Rewrite *rewrite, const GraphNode *node, Estimated plain);
Estimated estimate_any_writer(Rewrite *rewrite, const GraphNode *node, Estimated plain);
