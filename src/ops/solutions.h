/* The fused solution, under the names that families of operators give it. */
#pragma once

#include "ops/graph_op.h"

extern const FusedSolution map_solution, reduce_solution, copy_solution;
