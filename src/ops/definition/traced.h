/* What all definitions share: a trace gives the problem its outputs. */
#pragma once

#include "lang/trace.h"
#include "ops/op.h"

/* Gives the output the node's value and shape. */
void output_take_node(Operand *output, const GraphNode *node);

/* The members that every user's definition has. The caller adds the name, the inputs and the attributes, and makes
 * `details` the TraceRequest that `infer` is to trace into the problem's graph. */
extern const OpDef user_definition;

/* Changes what would not do for a file's name, and tells apart those that are equal. */
void operands_name_safely(Arena *arena, Operand *operands, int count);

/* As graph_index_inputs; all false for an operator that is no graph. */
const bool *problem_index_inputs(const Problem *problem);
