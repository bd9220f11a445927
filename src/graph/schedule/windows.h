/* Finds the operations that fold sliding windows, for the window engine. */
#pragma once

#include "graph/schedule/operation.h"
#include "kernels/window/window.h"

/* False unless the window engine should run the operation. It takes a contraction, a sum of products, a maximum of
 * sums, or either fold of the windows alone. */
bool window_pass_of(Arena *arena, const Operation *operation, WindowPass *pass);

/* A padded copy of an input is not made if only the window engine reads it. If windows of other engines do, it keeps
 * the input's dtype. */
void spare_padded_copies(Operations *operations);
