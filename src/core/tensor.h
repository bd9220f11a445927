/* A typed, strided window on memory that someone else owns. */
#pragma once

#include "core/dtype.h"
#include "core/error.h"

enum { MAX_RANK = 8 };

typedef struct {
    DType dtype;
    int rank;
    int64_t shape[MAX_RANK];
    int64_t strides[MAX_RANK]; /* in elements; zero and negative strides are allowed */
    void *data;                /* element [0, 0, ...]; NULL until the tensor is allocated */
} Tensor;

/* A row-major tensor with no data. The product of its non-zero extents must fit in 63 bits. */
Tensor tensor_row_major(DType dtype, int rank, const int64_t *shape);

/* The same tensor with its first axis fastest, as Fortran stores it. */
Tensor tensor_column_major(Tensor tensor);

/* False if the product of the non-zero extents overflows 63 bits. */
bool extents_fit(int rank, const int64_t *shape);

int64_t tensor_count(const Tensor *tensor);

/* Of its elements laid side by side; SIZE_MAX if that overflows. */
size_t tensor_bytes(const Tensor *tensor);

bool tensor_is_row_major(const Tensor *tensor);

bool tensor_same_shape(const Tensor *a, const Tensor *b);

/* The coordinates of the element with this row-major index. */
void tensor_position(const Tensor *tensor, int64_t index, int64_t position[MAX_RANK]);

/* How many elements from `data` the element with this row-major index lies. */
int64_t tensor_offset(const Tensor *tensor, int64_t index);

/* One element by its row-major index, through dtype_load and dtype_store. */
Scalar tensor_get(const Tensor *tensor, int64_t index);
void tensor_set(const Tensor *tensor, int64_t index, Scalar value);

/* "[2, 3]" */
const char *extents_text(Arena *arena, int rank, const int64_t *extents);

/* Sizes saturate at SIZE_MAX, which no memory limit allows. */
static inline size_t size_add(size_t a, size_t b) {
    size_t sum;
    return __builtin_add_overflow(a, b, &sum) ? SIZE_MAX : sum;
}
static inline size_t size_multiply(size_t a, size_t b) {
    size_t product;
    return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

/* For count >= 0 and divisor > 0. */
static inline int64_t divide_up(int64_t count, int64_t divisor) {
    return count / divisor + (count % divisor != 0);
}
