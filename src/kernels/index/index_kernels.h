#pragma once

#include "kernels/formula/primitive.h"
#include "kernels/lines.h"

enum { INDEX_VALUES, INDEX_TABLE, INDEX_INDICES };

/* Rows of values and indices. The table's strides leave out the indexed axis, along which it has `pitch`. */
typedef struct {
    void *values, *table;
    const void *indices;
    bool has_wide_indices; /* int64, not int32 */
    LineAxis rows, columns;
    int64_t pitch, table_extent;
} IndexPlane;

static inline int64_t index_at(const void *indices, bool is_wide, int64_t offset) {
    return is_wide ? ((const int64_t *)indices)[offset] : ((const int32_t *)indices)[offset];
}

/* Goes row by row. Stops, and returns false, at a bad index. */
typedef bool IndexLoop(const IndexPlane *plane);

/* Those that only copy are built for one dtype of each size. */
typedef struct {
    IndexLoop *gather;
    IndexLoop *scatters[PRIMITIVE_COUNT];
} IndexerKernels;
