#include "core/layout_text.h"

bool layout_stored_shape(Layout layout, DType dtype, const Shape *logical, Shape *stored) {
    int64_t extents[MAX_RANK] = {0};
    if (!shape_to_extents(logical, extents))
        return false;
    const Tensor tensor = tensor_row_major(dtype, logical->rank, extents), padded = layout_stored(layout, &tensor);
    *stored = shape_from_extents(padded.rank, padded.shape);
    return true;
}

const char *layout_text(Arena *arena, Layout layout, DType dtype, const Shape *logical) {
    Shape stored;
    const bool known = layout_stored_shape(layout, dtype, logical, &stored);
    return arena_printf(arena, "%s with c0 %d%s%s", layout_name(layout), layout_c0(layout, dtype),
                        known ? ", stored as " : "", known ? shape_text(arena, &stored) : "");
}
