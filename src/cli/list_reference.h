/* The operator reference, in Markdown on standard output. */
#pragma once

#include "ops/op.h"

/* One operator's section, or with NULL the index of the families' pages. */
void reference_print(Arena *arena, const OpDef *only);

/* A family's page, by its file's name: "norms.md". */
bool reference_print_page(Arena *arena, const char *page, GError **error);
