/* Types the `fill`, `range` and `values` of a generated tensor. */
#pragma once

#include "core/node.h"
#include "harness/data/fill.h"

/* Any may be NULL. */
typedef struct {
    const Node *kind, *range, *values;
} FillNodes;

bool bind_fill(Arena *arena, FillNodes nodes, DType dtype, Fill *fill, GError **error);
