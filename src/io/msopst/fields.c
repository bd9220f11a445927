#include "io/msopst/fields.h"

#include "core/names.h"

#include <string.h>

enum { MOST_KEYS = 64 };

static bool is_fuzz(const Node *value) {
    value = value->kind == NODE_LIST && value->count == 1 ? value->items[0] : value;
    return g_strcmp0(value->text, "fuzz") == 0;
}

bool msopst_fields(Arena *arena, const Node *object, const char *what, const char *const *names, const Node **values,
                   Case *spec, GError **error) {
    if (object->kind != NODE_MAP || object->count > MOST_KEYS)
        return node_refuse(object, what, "an object with a few keys, in braces", error);
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    for (int pair = 0; pair < object->count; pair++) {
        const Node *key = node_key(object, pair), *value = node_value(object, pair);
        if (is_fuzz(value) && !name_equal(key->text, "case_name"))
            return fail_at(error, STATUS_UNSUPPORTED, value->place,
                           "%.80s is \"fuzz\", which a script would fill in; opsrun runs none, so write the value",
                           key->text);
        if (name_index(key->text, names) >= 0 || name_mistyped(key->text, names)) {
            g_ptr_array_add(kept, (gpointer)key);
            g_ptr_array_add(kept, (gpointer)value);
        } else if (!spec->notes || g_strv_length((char **)spec->notes) < MOST_KEYS) {
            case_note(spec, arena, "the unknown key '%.80s' at line %d is not read", key->text, key->place.line);
        }
    }
    return node_fields(node_new_collection(arena, NODE_MAP, object->place, kept), "key", names, values, error);
}

const Node *msopst_dtype(Arena *arena, const Node *type) {
    if (!type || type->kind != NODE_SCALAR || !g_str_has_prefix(type->text, "DT_"))
        return type;
    return node_new_scalar(arena, type->place, arena_adopt(arena, g_ascii_strdown(type->text + strlen("DT_"), -1)));
}
