/* The index engine: gathers from a table, or scatters into one, along one axis of strided data. */
#pragma once

#include "kernels/map/map.h"

/* Element [i, j, k] of `values` goes with element [i, indices[i, j, k], k] of `table`, if the axis is 1. */
typedef struct {
    int rank;
    int64_t extents[MAP_MAX_RANK]; /* of the values and the indices; any may be 0 */
    int axis;
    int64_t table_extent; /* along the axis */

    /* The table and the values share a dtype, and the indices are int32 or int64. What is only read may broadcast. */
    MapOperand table, values, indices;

    /* Optional, for a scatter: makes each value, in the table's dtype, from one of any dtype, its input 0. */
    const Formula *prologue;
} IndexPass;

/* An index that is negative or past the end of the table. */
typedef struct {
    int64_t position; /* row-major within the pass's extents */
    int64_t index;
} BadIndex;

typedef struct Indexer Indexer;

/* Call these while preparing. A gather writes the values. */
const Indexer *indexer_new_gather(Arena *arena, const IndexPass *pass, Isa isa, int threads);

/* A scatter updates the table, which the caller has filled. It takes the values in their order along the axis, whatever
 * `threads` is. PRIMITIVE_IDENTITY replaces an element of any dtype. ADD, MUL, MAX and MIN are as for a scan, and so
 * not for 16-bit floats: widen those first. */
const Indexer *indexer_new_scatter(Arena *arena, const IndexPass *pass, Primitive combine, Isa isa, int threads);

/* For all threads together. */
size_t indexer_scratch_bytes(const Indexer *indexer);

/* `output` and `input` are a gather's values and table, or a scatter's table and values. The pointers are as for
 * map_run. Allocates nothing. False, with the first bad index in `bad`, if there is one; the output is then partly
 * written. */
bool indexer_run(const Indexer *indexer, void *output, const void *input, const void *indices, void *scratch,
                 BadIndex *bad);
