/* Finds copies that fill, or empty, neighbouring columns of one input or output, and gives them to the join engine. */
#pragma once

#include "graph/schedule/operation.h"

/* A join has two axes: the rows, and the whole's pitch. The whole is its first operand if it splits, and else its last.
 * Each part's width is its own_extent. */
void gather_joins(Operations *operations);
