#include "harness/bind/format.h"

#include "core/typed.h"

#include <string.h>

static bool read_c0(const Node *node, bool named, Layout *layout, GError **error) {
    int64_t c0;
    if (!node_to_integer(node, "c0", &c0, error))
        return false;
    if (c0 < 1 || c0 > INT_MAX)
        return node_refuse(node, "c0", "the length of a block, such as 16", error);
    if (named && c0 != layout->c0)
        return invalid_at(error, node->place, "c0 is %s, but the format's name says %d; keep one", node->text,
                          layout->c0);
    layout->c0 = (int)c0;
    return true;
}

static bool read_axes(Arena *arena, const Node *node, Layout *layout, GError **error) {
    const char *name;
    if (!node_to_text(node, "ori_format", &name, error))
        return false;
    const char *upper = arena_adopt(arena, g_ascii_strup(name, -1));
    layout->axes = layout->kind == LAYOUT_FRACTAL_NZ || strcmp(upper, "ND") == 0 ? NULL : upper;
    return true;
}

bool bind_format(Arena *arena, FormatNodes nodes, Layout *layout, GError **error) {
    const char *name;
    if (nodes.format && !(node_to_text(nodes.format, "format", &name, error) &&
                          layout_from_name(name, nodes.format->place, layout, error)))
        return false;
    const Node *detail = nodes.c0 ? nodes.c0 : nodes.ori_format;
    if (detail && !layout->kind)
        return invalid_at(error, detail->place,
                          "%s is for a blocked layout; add a format such as FRACTAL_NZ, or drop it",
                          nodes.c0 ? "c0" : "ori_format");
    return (!nodes.c0 || read_c0(nodes.c0, nodes.format && layout->c0, layout, error)) &&
           (!nodes.ori_format || read_axes(arena, nodes.ori_format, layout, error));
}

bool format_check(Layout layout, const char *name, DType dtype, const Shape *shape, Place place, GError **error) {
    Tensor logical = {.dtype = dtype, .rank = shape->rank};
    if (!shape_to_extents(shape, logical.shape))
        memset(logical.shape, 0, sizeof logical.shape);
    if (layout_suits(layout, &logical, error))
        return true;
    g_prefix_error(error, "%s ", name);
    return error_locate(error, place);
}
