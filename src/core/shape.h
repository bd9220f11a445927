/* A rank and a dimension for each axis. */
#pragma once

#include "core/dim.h"

typedef struct {
    int rank;
    Dim dims[MAX_RANK];
} Shape;

/* "[B, 3]" */
const char *dims_text(Arena *arena, const Dim *dims, int count);
const char *shape_text(Arena *arena, const Shape *shape);

/* The number of elements. */
Dim shape_count(DimPool *pool, const Shape *shape);

Shape shape_from_extents(int rank, const int64_t *extents);

/* False unless every dimension is a known number. */
bool shape_to_extents(const Shape *shape, int64_t extents[MAX_RANK]);

/* A row-major tensor without data, for a shape whose dimensions are all known. */
Tensor tensor_of_shape(DType dtype, const Shape *shape);
