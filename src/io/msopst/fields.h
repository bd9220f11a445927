/* The keys of one JSON object. */
#pragma once

#include "core/case.h"

/* As node_fields, but a key that is no misspelling is only noted on the case. Refuses a field that is "fuzz". */
bool msopst_fields(Arena *arena, const Node *object, const char *what, const char *const *names, const Node **values,
                   Case *spec, GError **error);

/* "DT_FLOAT16" as "float16". Any other node is left as it is. */
const Node *msopst_dtype(Arena *arena, const Node *type);
