/* Nodes to YAML text that yaml_tree_parse reads back as the same nodes. */
#pragma once

#include "core/node.h"

/* Appends one document. A scalar that is `quoted` stays text, as a block if it has several lines. What fits on a line
 * is written on one. */
void yaml_append(GString *text, const Node *document);
