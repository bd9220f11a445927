/* Types the `fill` and `range` of a generated tensor. */
#pragma once

#include "core/node.h"
#include "harness/data/fill.h"

/* Either node may be NULL. */
bool bind_fill(Arena *arena, const Node *kind, const Node *range, DType dtype, Fill *fill, GError **error);
