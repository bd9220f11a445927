/* CANN Bench's verdict on a float output: relative errors first, and failing that a count of errors in three regions
 * of size, against the count of a native run's. docs/cann-bench.md states the rule. */
#pragma once

#include "core/arena.h"
#include "core/dtype.h"

typedef struct Census Census;

Census *census_new(Arena *arena, DType dtype, double threshold, int workers);

/* `native` is NULL where there is no such run, which then counts as free of errors. */
void census_add(Census *census, int worker, const double *got, const double *want, const double *native, int count);

void census_forget(Census *census);

/* Why it fails, or NULL. */
const char *census_verdict(const Census *census);
