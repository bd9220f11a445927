/* The JSON cases of msOpST, the vendor's tool for testing one operator. docs/msopst.md gives the format. */
#pragma once

#include "core/case.h"

/* Whether the document is one such object, or a list that holds one. */
bool msopst_recognises(const Node *document);

/* Adds a case for each combination. Like a table's rows, they have yet to be adapted to their operators: see Case.row.
 * An object that cannot be read becomes one rejected case. */
void msopst_read(Arena *arena, const Node *document, GPtrArray *cases);
