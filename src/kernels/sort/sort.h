/* The sort engine: the indices that put strided data in order along one axis. Equal elements keep the order that they
 * had, NaN is the largest value, and -0 equals 0. */
#pragma once

#include "kernels/map/map.h"

typedef struct {
    int rank;
    int64_t extents[MAP_MAX_RANK]; /* the input's; any may be 0 */
    int axis;
    int64_t count; /* the output's extent along the axis, which is at most the input's */
    bool descending;
    MapOperand output; /* int64 */
    MapOperand input;  /* real or bool */
} SortPass;

typedef struct Sorter Sorter;

/* Call it while preparing. */
const Sorter *sorter_new(Arena *arena, const SortPass *pass, Isa isa, int threads);

/* For all threads together. */
size_t sorter_scratch_bytes(const Sorter *sorter);

/* The pointers are as for map_run. Allocates nothing. */
void sorter_run(const Sorter *sorter, void *output, const void *input, void *scratch);
