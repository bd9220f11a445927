/* YAML text to nodes, with anchors and merge keys resolved and every limit enforced on the way. */
#pragma once

#include "core/node.h"

enum { YAML_MAX_NODES = 4000000 };

/* A list with one node per document. `file` is kept in the nodes' places. */
const Node *yaml_tree_parse(Arena *arena, const char *file, const char *text, size_t length, GError **error);
