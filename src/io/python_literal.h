/* Python's literal syntax, which .npy headers and TTK cells use. Only arithmetic on whole numbers is evaluated. */
#pragma once

#include "core/node.h"

/* Tuples and lists become lists, None a null, and strings, numbers and bare words scalars. Parentheses without a
 * comma only group, and the whole text may be a tuple without any. Every node gets `place`. */
const Node *python_literal_parse(Arena *arena, const char *text, Place place, GError **error);
