/* An attribute of a definition: any Python value, typed by how the case writes it. */
#pragma once

#include "core/node.h"
#include "core/result.h"
#include "lang/trace.h"

Plain plain_from_node(Arena *arena, const Node *node);

/* Without its name. What is neither a single value nor a list of words is written as JSON. */
AttrValue plain_attr_value(Arena *arena, const Plain *value);
