/* Makes an ordinary case of a table's row, which takes knowing its operator. */
#pragma once

#include "core/case.h"

/* Moves constants from the attributes to the inputs that they stand for, and drops what the operator does not have.
 * A row whose operator opsrun lacks becomes unsupported. */
void table_case_adapt(Arena *arena, Case *spec);
