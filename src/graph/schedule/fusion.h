/* Decides which maps and views are stored, and which become part of the formulas that use them. */
#pragma once

#include "graph/evaluation.h"

/* By index: whether the node's value is computed once, into a buffer of its own size. */
bool *fusion_choose_stored(const Computation *computation, const bool *needed);
