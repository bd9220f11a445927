#include "io/ttk/blocked.h"

#include "core/layout.h"
#include "core/node_list.h"
#include "core/typed.h"

#include <string.h>

bool formats_are_blocked(const Node *formats) {
    for (int i = 0; node_is_list(formats) && i < formats->count; i++)
        if (formats_are_blocked(formats->items[i]))
            return true;
    g_autofree char *upper = g_ascii_strup(formats && formats->text ? formats->text : "", -1);
    return g_str_has_prefix(upper, "FRACTAL") || strstr(upper, "C0") || strcmp(upper, "NZ") == 0;
}

static bool read_extents(const Node *shape, DType dtype, Tensor *tensor) {
    if (!node_is_list(shape) || shape->count == 0 || shape->count > MAX_RANK)
        return false;
    *tensor = (Tensor){.dtype = dtype, .rank = shape->count};
    for (int axis = 0; axis < shape->count; axis++)
        if (!node_to_integer(shape->items[axis], "", &tensor->shape[axis], NULL) || tensor->shape[axis] < 0)
            return false;
    return extents_fit(tensor->rank, tensor->shape);
}

static bool check_shapes(Arena *arena, TableTensor tensor, Layout layout, GError **error) {
    const DType named = tensor.dtype && tensor.dtype->text ? dtype_from_name(tensor.dtype->text) : DTYPE_NONE;
    const DType dtype = named ? named : DTYPE_FLOAT32;
    const Place place = tensor.format->place;
    Tensor stored, logical;
    if (!read_extents(tensor.stored_shape, dtype, &stored) || !read_extents(tensor.ori_shape, dtype, &logical) ||
        formats_are_blocked(tensor.ori_format))
        return fail_at(error, STATUS_UNSUPPORTED, place,
                       "a tensor in %s needs its logical shape too; give that in input_ori_shapes or output_ori_shapes",
                       layout_name(layout));
    layout.c0 = (int)MIN(stored.shape[stored.rank - 1], INT_MAX);
    if (layout_suits(layout, &logical, NULL)) {
        const Tensor padded = layout_stored(layout, &logical);
        if (tensor_same_shape(&padded, &stored))
            return true;
    }
    return fail_at(error, STATUS_UNSUPPORTED, place, "%s does not store %s%s%s as %s; check the ori shape and format",
                   layout_name(layout), layout.axes ? layout.axes : "", layout.axes ? " " : "",
                   extents_text(arena, logical.rank, logical.shape), extents_text(arena, stored.rank, stored.shape));
}

const Node *blocked_keys(Arena *arena, TableTensor tensor, GError **error) {
    const Node *stored = tensor.stored_shape, *axes = tensor.ori_format;
    Layout layout;
    if (!tensor.format->text) {
        node_refuse(tensor.format, "a tensor's format", "one name, such as 'FRACTAL_NZ'", error);
        return NULL;
    }
    if (!layout_from_name(tensor.format->text, tensor.format->place, &layout, error))
        return NULL;
    if (axes && axes->text && layout.kind != LAYOUT_FRACTAL_NZ && !formats_are_blocked(axes) &&
        g_ascii_strcasecmp(axes->text, "ND") != 0)
        layout.axes = arena_adopt(arena, g_ascii_strup(axes->text, -1));
    if (stored && !check_shapes(arena, tensor, layout, error))
        return NULL;
    const NodePair pairs[] = {{"shape", stored ? tensor.ori_shape : NULL},
                              {"format", tensor.format},
                              {"c0", stored ? stored->items[stored->count - 1] : NULL},
                              {"ori_format", layout.axes ? axes : NULL}};
    return node_new_map(arena, tensor.format->place, pairs, G_N_ELEMENTS(pairs));
}

const Node *with_format_of(Arena *arena, const Node *tensor, const Node *other) {
    const NodePair pairs[] = {{"format", node_find(other, "format")},
                              {"c0", node_find(other, "c0")},
                              {"ori_format", node_find(other, "ori_format")}};
    return pairs[0].value
               ? node_merge(arena, tensor, node_new_map(arena, tensor->place, pairs, G_N_ELEMENTS(pairs)), true)
               : tensor;
}

const Node *plain_format(Arena *arena, const Node *format, const Node *ori_format, Place place) {
    const Node *label = formats_are_blocked(format) ? ori_format : format;
    if (!label || !label->text || formats_are_blocked(label))
        return node_new_scalar(arena, place, "ND");
    return node_new_scalar(arena, label->place, arena_adopt(arena, g_ascii_strup(label->text, -1)));
}
