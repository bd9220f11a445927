#include "core/dim.h"

#include <inttypes.h>

bool dim_is_constant(Dim dim, int64_t *value) {
    if (value)
        *value = dim.constant;
    return true;
}

Dim dim_min(DimPool *pool G_GNUC_UNUSED, Dim a, Dim b) {
    return a.constant < b.constant ? a : b;
}

Dim dim_broadcast(DimPool *pool G_GNUC_UNUSED, Dim a, Dim b) {
    return a.constant == 1 ? b : a;
}

const char *dim_text(Arena *arena, Dim dim) {
    return arena_printf(arena, "%" PRId64, dim.constant);
}

const char *shape_text(Arena *arena, const Shape *shape) {
    const char *dims[MAX_RANK + 1] = {0};
    for (int axis = 0; axis < shape->rank; axis++)
        dims[axis] = dim_text(arena, shape->dims[axis]);
    g_autofree char *list = g_strjoinv(", ", (char **)dims);
    return arena_printf(arena, "[%s]", list);
}

Shape shape_from_extents(int rank, const int64_t *extents) {
    Shape shape = {.rank = rank};
    for (int axis = 0; axis < rank; axis++)
        shape.dims[axis] = dim_constant(extents[axis]);
    return shape;
}

bool shape_to_extents(const Shape *shape, int64_t extents[MAX_RANK]) {
    for (int axis = 0; axis < shape->rank; axis++)
        if (!dim_is_constant(shape->dims[axis], &extents[axis]))
            return false;
    return true;
}

Tensor tensor_of_shape(DType dtype, const Shape *shape) {
    int64_t extents[MAX_RANK];
    if (!shape_to_extents(shape, extents))
        g_assert_not_reached();
    return tensor_row_major(dtype, shape->rank, extents);
}
