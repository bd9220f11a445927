/* Prepares and runs a loop, whose step is a fused evaluation of its own. */
#pragma once

#include "graph/schedule/engines.h"

/* The operation has no axes. Each operand has the strides of its argument's, and the first and the output are
 * row-major. The engine is NULL, with the error set, as for fused_evaluation. */
Prepared loop_prepare(Arena *arena, const Operation *operation, const FusedOptions *options, GError **error);

bool loop_engine_run(const void *engine, EngineCall *call);
