/* The other files of a CANN Bench task's folder. */
#pragma once

#include "core/case.h"

/* Whether this is the proto.yaml beside a cases.yaml. */
bool benchmark_is_proto(const char *path);

/* Has each of the benchmark's cases call the function that is named as its task, in the file `name` beside it. Fails if
 * there is no such case. */
bool benchmark_use_golden(Arena *arena, GPtrArray *cases, const char *name, GError **error);
