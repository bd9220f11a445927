/* The operator reference: every record and its route, as one Markdown page. */
#pragma once

#include "ops/op.h"

/* On standard output. With `only`, just that operator's section. */
void reference_print(Arena *arena, const OpDef *only);
