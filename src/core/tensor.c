#include "core/tensor.h"

#include <inttypes.h>
#include <string.h>

Tensor tensor_row_major(DType dtype, int rank, const int64_t *shape) {
    Tensor tensor = {.dtype = dtype, .rank = rank};
    int64_t stride = 1;
    for (int axis = rank - 1; axis >= 0; axis--) {
        tensor.shape[axis] = shape[axis];
        tensor.strides[axis] = stride;
        stride *= MAX(shape[axis], 1);
    }
    return tensor;
}

Tensor tensor_column_major(Tensor tensor) {
    int64_t stride = 1;
    for (int axis = 0; axis < tensor.rank; stride *= tensor.shape[axis++])
        tensor.strides[axis] = stride;
    return tensor;
}

bool extents_fit(int rank, const int64_t *shape) {
    int64_t count = 1;
    for (int axis = 0; axis < rank; axis++)
        if (__builtin_mul_overflow(count, MAX(shape[axis], 1), &count))
            return false;
    return true;
}

int64_t tensor_count(const Tensor *tensor) {
    int64_t count = 1;
    for (int axis = 0; axis < tensor->rank; axis++)
        count *= tensor->shape[axis];
    return count;
}

size_t tensor_bytes(const Tensor *tensor) {
    return size_multiply((size_t)tensor_count(tensor), (size_t)dtype_size(tensor->dtype));
}

bool tensor_is_row_major(const Tensor *tensor) {
    int64_t stride = 1;
    for (int axis = tensor->rank - 1; axis >= 0; axis--) {
        if (tensor->shape[axis] != 1 && tensor->strides[axis] != stride)
            return tensor_count(tensor) == 0;
        stride *= tensor->shape[axis];
    }
    return true;
}

bool tensor_same_shape(const Tensor *a, const Tensor *b) {
    return a->rank == b->rank && memcmp(a->shape, b->shape, (size_t)a->rank * sizeof *a->shape) == 0;
}

void tensor_position(const Tensor *tensor, int64_t index, int64_t position[MAX_RANK]) {
    for (int axis = tensor->rank - 1; axis >= 0; index /= tensor->shape[axis--])
        position[axis] = index % tensor->shape[axis];
}

int64_t tensor_offset(const Tensor *tensor, int64_t index) {
    int64_t offset = 0;
    for (int axis = tensor->rank - 1; axis > 0; axis--) {
        offset += index % tensor->shape[axis] * tensor->strides[axis];
        index /= tensor->shape[axis];
    }
    return tensor->rank > 0 ? offset + index * tensor->strides[0] : 0;
}

Scalar tensor_get(const Tensor *tensor, int64_t index) {
    return dtype_load(tensor->dtype, tensor->data, tensor_offset(tensor, index));
}

void tensor_set(const Tensor *tensor, int64_t index, Scalar value) {
    dtype_store(tensor->dtype, tensor->data, tensor_offset(tensor, index), value);
}

const char *extents_text(Arena *arena, int rank, const int64_t *extents) {
    GString *text = g_string_new("[");
    for (int axis = 0; axis < rank; axis++)
        g_string_append_printf(text, "%s%" PRId64, axis ? ", " : "", extents[axis]);
    return arena_adopt(arena, g_string_free(g_string_append_c(text, ']'), FALSE));
}
