/* The distinct values of a dense real or bool vector, ascending, and each element's place among them. The first zero
 * stands for both signs. NaNs come last, in the order that they had. */
#pragma once

#include "core/arena.h"
#include "core/dtype.h"
#include "platform/isa.h"

typedef struct {
    DType dtype;
    int64_t count;    /* at least 1 */
    bool merges_nans; /* else each is a value of its own */
} DistinctPass;

typedef struct Distinct Distinct;

/* Call it while preparing. */
const Distinct *distinct_new(Arena *arena, const DistinctPass *pass, Isa isa, int threads);

/* For all threads together. */
size_t distinct_scratch_bytes(const Distinct *distinct);

/* Returns how many there are. `values` has room for as many as there could be, and any of that may be written. */
int64_t distinct_run(const Distinct *distinct, void *values, const void *x, void *scratch);

/* A guide leads from an element to its place. This is its size, in int64s. */
int64_t distinct_guide_size(int64_t count);

void distinct_write_guide(const Distinct *distinct, int64_t *guide, const void *values, int64_t length, const void *x);

typedef struct {
    const void *x, *values;
    const int64_t *guide;
} DistinctValues;

/* Of `count` elements of x, from the `first`. */
void distinct_find_places(const Distinct *distinct, int64_t *places, const DistinctValues *found, int64_t first,
                          int64_t count);
