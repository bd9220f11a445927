/* Hands an operation's inputs to its sink, in runs that are contiguous in all of them. */
#pragma once

#include "graph/schedule/operation.h"

#include <stdatomic.h>

typedef struct Drain Drain;

const Drain *drain_new(Arena *arena, const Operation *operation, int threads);

/* `position` numbers the first element. A drain with one thread is that `worker`. Sets `is_over` if the sink wants no
 * more. */
void drain_run(const Drain *drain, const void *const *inputs, int64_t position, int worker, atomic_bool *is_over);

/* Whether the sink wants any of the elements that drain_run would give it. */
bool drain_is_wanted(const Drain *drain, int64_t position);
