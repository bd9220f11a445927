/* Dimensions as inference sees them. Operators go through these functions and never read a Dim's fields. */
#pragma once

#include "core/tensor.h"

typedef struct {
    int64_t constant;
} Dim;

typedef struct {
    int rank;
    Dim dims[MAX_RANK];
} Shape;

/* Owns whatever the dimensions of one case need beyond a constant. */
typedef struct {
    Arena *arena;
} DimPool;

static inline Dim dim_constant(int64_t value) {
    return (Dim){.constant = value};
}

/* Whether the dimension is a known number, and which. `value` may be NULL. */
bool dim_is_constant(Dim dim, int64_t *value);

Dim dim_min(DimPool *pool, Dim a, Dim b);

/* b if a is 1, else a. */
Dim dim_broadcast(DimPool *pool, Dim a, Dim b);

const char *dim_text(Arena *arena, Dim dim);

/* "[2, 3]" */
const char *shape_text(Arena *arena, const Shape *shape);

Shape shape_from_extents(int rank, const int64_t *extents);

/* False unless every dimension is a known number. */
bool shape_to_extents(const Shape *shape, int64_t extents[MAX_RANK]);

/* A row-major tensor without data, for a shape whose dimensions are all known. */
Tensor tensor_of_shape(DType dtype, const Shape *shape);
