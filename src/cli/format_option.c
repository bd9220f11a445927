#include "cli/format_option.h"

#include "core/names.h"
#include "core/typed.h"

#include <string.h>

static bool read_setting(Arena *arena, const char *text, Layout *layout) {
    g_auto(GStrv) sides = g_strsplit(text, "=", 2);
    guint64 c0;
    if (g_strv_length(sides) != 2 || !layout->kind)
        return false;
    if (name_equal(g_strstrip(sides[0]), "axes") && layout->kind != LAYOUT_FRACTAL_NZ) {
        layout->axes = arena_adopt(arena, g_ascii_strup(g_strstrip(sides[1]), -1));
        return true;
    }
    if (!name_equal(sides[0], "c0") || !g_ascii_string_to_unsigned(g_strstrip(sides[1]), 10, 1, INT_MAX, &c0, NULL))
        return false;
    layout->c0 = (int)c0;
    return true;
}

bool format_option_read(Arena *arena, const Node *value, const char *option, Layout *layout, GError **error) {
    g_auto(GStrv) parts = g_strsplit(value->text, ",", -1);
    if (!layout_from_name(g_strstrip(parts[0]), value->place, layout, error))
        return false;
    if (!layout->kind && !name_equal(parts[0], layout_name(*layout)))
        layout->axes = arena_adopt(arena, g_ascii_strup(parts[0], -1));
    for (char **part = parts + 1; *part; part++)
        if (!read_setting(arena, *part, layout))
            return node_refuse(value, option, "such as ND, FRACTAL_NZ,c0=8 or NC1HWC0,c0=16,axes=NHWC", error);
    return true;
}
