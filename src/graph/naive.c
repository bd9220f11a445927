#include "graph/naive.h"

#include "graph/wrapping.h"
#include "kernels/reduce/reduce.h"

#include <math.h>
#include <string.h>

Cursor cursor_at(const NaiveArray *array, int64_t index) {
    Cursor cursor = {.index = index};
    for (int axis = array->rank - 1; axis >= 0 && index > 0; index /= array->extents[axis--])
        cursor.position[axis] = index % array->extents[axis];
    return cursor;
}

bool position_advance(int64_t *position, const NaiveArray *array, AxisSet axes) {
    for (int axis = array->rank - 1; axis >= 0; axis--) {
        if (!(axes >> axis & 1U))
            continue;
        if (++position[axis] < array->extents[axis])
            return true;
        position[axis] = 0;
    }
    return false;
}

void cursor_advance(Cursor *cursor, const NaiveArray *array) {
    cursor->index++;
    position_advance(cursor->position, array, ~0U);
}

int64_t naive_offset(const NaiveArray *array, const int64_t *position, int rank) {
    int64_t offset = 0;
    for (int axis = 0; axis < array->rank; axis++)
        offset += position[rank - array->rank + axis] * array->strides[axis];
    return offset;
}

Scalar naive_get(const NaiveArray *array, int64_t offset) {
    if (!array->wide)
        return dtype_load(array->dtype, array->data, offset);
    return dtype_in(array->dtype, DTYPES_COMPLEX) ? ((const Scalar *)array->data)[offset]
                                                  : ((const long double *)array->data)[offset];
}

void naive_set(const NaiveArray *array, int64_t offset, Scalar value) {
    if (!array->wide)
        dtype_store(array->dtype, array->data, offset, value);
    else if (dtype_in(array->dtype, DTYPES_COMPLEX))
        ((Scalar *)array->data)[offset] = value;
    else
        ((long double *)array->data)[offset] = creall(value);
}

void naive_move(const NaiveArray *to, int64_t to_offset, const NaiveArray *from, int64_t from_offset) {
    int64_t size = dtype_size(to->dtype);
    if (!to->wide && !from->wide && to->dtype == from->dtype) {
        memcpy(to->data + to_offset * size, from->data + from_offset * size, (size_t)size);
        return;
    }
    Scalar value = naive_get(from, from_offset);
    naive_set(to, to_offset, wrapped_for(from->dtype, to->dtype, value));
}

Scalar naive_apply(Primitive primitive, const Scalar *arguments, DType dtype) {
    return primitive_value(primitive, arguments, dtype == DTYPE_BOOL ? DTYPE_UINT8 : dtype_traits(dtype)->arithmetic);
}

int naive_order(long double a, long double b) {
    return isnan(a) || isnan(b) ? (isnan(a) != 0) - (isnan(b) != 0) : (a > b) - (a < b);
}

Total total_new(Primitive combine, DType dtype) {
    return (Total){combine, dtype, reduce_identity(combine, dtype), 0};
}

void total_add(Total *total, Scalar term) {
    if (total->combine != PRIMITIVE_ADD || !dtype_in(total->dtype, DTYPES_INEXACT)) {
        total->value = naive_apply(total->combine, (Scalar[MAX_ARITY]){total->value, term}, total->dtype);
        return;
    }
    Scalar sum = total->value + term, taken = sum - total->value;
    if (isfinite(creall(sum)) && isfinite(cimagl(sum)))
        total->lost += (total->value - (sum - taken)) + (term - taken);
    total->value = sum;
}

bool naive_index(const NaiveStep *step, const NaiveArray *indices, int64_t offset, int64_t extent, int64_t *index) {
    *index = ((const int64_t *)indices->data)[offset];
    if (*index >= 0 && *index < extent)
        return true;
    *step->bad_index = *index;
    return false;
}
