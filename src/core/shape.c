#include "core/shape.h"

const char *dims_text(Arena *arena, const Dim *dims, int count) {
    GString *text = g_string_new("[");
    for (int i = 0; i < count; i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", dim_text(arena, dims[i]));
    return arena_adopt(arena, g_string_free(g_string_append_c(text, ']'), FALSE));
}

const char *shape_text(Arena *arena, const Shape *shape) {
    return dims_text(arena, shape->dims, shape->rank);
}

Dim shape_count(DimPool *pool, const Shape *shape) {
    return dim_product(pool, shape->dims, shape->rank);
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
