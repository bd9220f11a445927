/* The built-in operators that are definitions: each `def` in ops/library/ whose name starts with a capital.
 * BenchNAME is the operator bench.NAME, and IrNAME is ir.NAME. make/catalogue.awk indexes them at build time, and a
 * function is parsed only when it is asked for. What these give lives as long as the program. */
#pragma once

#include "lang/trace.h"
#include "ops/op.h"

int catalogue_count(void);

/* -1 if there is none of this name, in any spelling. */
int catalogue_index(const char *name);

const char *catalogue_name(int index);
const OpDef *catalogue_operator(int index);

/* NULL for an operator that is written in C. */
const EmbeddedFile *catalogue_file(const OpDef *op);

/* The operator as a text that stands alone, with its imports and helpers; NULL for one that is written in C. */
const char *catalogue_text(Arena *arena, const OpDef *op);
