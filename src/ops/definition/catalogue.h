/* The built-in operators that are definitions: each `def` in ops/library/ whose name starts with a capital.
 * BenchNAME is the operator bench.NAME, and IrNAME is ir.NAME. A family's file is parsed only when one of its operators
 * is asked for. What these give lives as long as the program. */
#pragma once

#include "ops/op.h"

/* NULL-terminated. */
const char *const *catalogue_names(void);

/* By its place among the names. */
const OpDef *catalogue_operator(int index);

/* The operator as a text that stands alone, with its imports and helpers; NULL for one that is written in C. */
const char *catalogue_text(Arena *arena, const OpDef *op);
