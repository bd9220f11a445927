/* Types the keys that say how a tensor is stored. */
#pragma once

#include "core/layout.h"
#include "core/node.h"
#include "core/shape.h"

typedef struct {
    const Node *format, *c0, *ori_format; /* each may be NULL */
} FormatNodes;

/* What is not given stays as `layout` has it, but a format starts afresh. */
bool bind_format(Arena *arena, FormatNodes nodes, Layout *layout, GError **error);

/* Refuses a tensor that cannot be stored so. */
bool format_check(Layout layout, const char *name, DType dtype, const Shape *shape, Place place, GError **error);
