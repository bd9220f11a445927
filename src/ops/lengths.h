/* Outputs whose first extent, their length, depends on the data: see Operand.length. */
#pragma once

#include "ops/problem.h"

/* Takes apart each output whose node is a graph_selection. */
void lengths_find(Problem *problem);

bool problem_has_lengths(const Problem *problem);

/* The same problem with an int64 of rank 0 in each output's place: its length, or 0 if that is fixed. */
const Problem *problem_of_lengths(const Problem *problem);

/* The problem for data that gives those numbers, in which every shape is fixed. NULL if its graph gets a fault. */
const Problem *problem_with_lengths(const Problem *problem, const int64_t *lengths, GError **error);
