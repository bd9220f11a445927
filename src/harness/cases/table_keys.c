#include "harness/cases/table_keys.h"

#include "core/names.h"
#include "core/node_list.h"
#include "core/typed.h"

#include <string.h>

/* An operator's attributes and then its inputs. */
typedef struct {
    const char **names; /* NULL-terminated */
    const Node **values;
} Parameters;

static bool same_value(const Node *a, const Node *b) {
    a = a->kind == NODE_LIST && a->count == 1 ? a->items[0] : a;
    b = b->kind == NODE_LIST && b->count == 1 ? b->items[0] : b;
    long double first, second;
    if (a->text && b->text)
        return strcmp(a->text, b->text) == 0 ||
               (text_to_real(a->text, &first) && text_to_real(b->text, &second) && first == second);
    bool same = a->kind == NODE_LIST && node_is_list(b) && a->count == b->count;
    for (int i = 0; same && i < a->count; i++)
        same = same_value(a->items[i], b->items[i]);
    return same;
}

const Node *range_only_value(const Node *range) {
    bool single = node_is_list(range) && range->count > 0 && node_present(range->items[0]) &&
                  same_value(range->items[0], range->items[range->count > 1]);
    return single ? range->items[0] : NULL;
}

/* Tables add _in__ to some names, and use axis and axes for each other. */
static int find_parameter(const Parameters *parameters, const char *key) {
    g_autofree char *name = g_strndup(key, strlen(key) - (g_str_has_suffix(key, "_in__") ? strlen("_in__") : 0));
    int index = name_index(name, parameters->names);
    if (index < 0 && (name_equal(name, "axis") || name_equal(name, "axes")))
        index = name_index(name_equal(name, "axis") ? "axes" : "axis", parameters->names);
    return index;
}

/* The parameter that a stray key was probably meant for. One that has its value is none. */
static const char *meant_for(const Parameters *parameters, const char *key) {
    static const char *const axis_words[] = {"axis", "axes", "dim", "dims", "dimension", NULL};
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    for (int i = 0; parameters->names[i]; i++) {
        if (parameters->values[i])
            continue;
        if (name_index(key, axis_words) >= 0 && name_index(parameters->names[i], axis_words) >= 0)
            return parameters->names[i];
        g_ptr_array_add(open, (gpointer)parameters->names[i]);
    }
    g_ptr_array_add(open, NULL);
    return name_nearest(key, (const char *const *)open->pdata);
}

/* A kernel is never handed a key that it lacks, but a graph might make something of it. */
static bool check_stray_keys(Arena *arena, const OpDef *op, const Parameters *parameters, Case *spec, GError **error) {
    const Node *attrs = spec->fields[CASE_ATTRS];
    g_autoptr(GString) stray = g_string_new(NULL);
    for (int pair = 0; pair < attrs->count; pair++) {
        const Node *key = node_key(attrs, pair);
        if (!node_present(node_value(attrs, pair)) || find_parameter(parameters, key->text) >= 0)
            continue;
        /* Tables switch a key off with a #. */
        const char *meant = key->text[0] == '#' ? NULL : meant_for(parameters, key->text);
        if (first_lookalike(key->text))
            return refuse_lookalike(first_lookalike(key->text), key->place, error);
        if (meant)
            return invalid_at(error, key->place, "%s has no '%.80s'; did you mean '%s'?", op->name, key->text, meant);
        if (!spec->fields[CASE_DIRECT])
            return fail_at(error, STATUS_UNSUPPORTED, key->place,
                           "%s has no attribute '%.80s'; opsrun models the operator, not the graph around it", op->name,
                           key->text);
        g_string_append_printf(stray, "%s'%s'", stray->len ? ", " : "", key->text);
    }
    if (stray->len)
        case_note(spec, arena, "keys that %s lacks are left out: %s", op->name, stray->str);
    return true;
}

bool table_keys_sort(Arena *arena, const OpDef *op, Case *spec, KeyValues *values, GError **error) {
    int attr_count = op_attr_count(op), count = attr_count + op_input_slots(op);
    Parameters parameters = {ARENA_NEW(arena, const char *, count + 1), ARENA_NEW(arena, const Node *, count)};
    for (int i = 0; i < count; i++)
        parameters.names[i] = i < attr_count ? op->attrs[i].name : op_inputs(op)[i - attr_count].name;
    const Node *attrs = spec->fields[CASE_ATTRS];
    for (int pair = 0; pair < attrs->count; pair++) {
        const Node *value = node_value(attrs, pair);
        int index = find_parameter(&parameters, node_key(attrs, pair)->text);
        if (index < 0 || !node_present(value))
            continue;
        if (parameters.values[index] && !same_value(parameters.values[index], value))
            return invalid_at(error, value->place, "%s is given twice, with different values; keep one",
                              parameters.names[index]);
        parameters.values[index] = parameters.values[index] ? parameters.values[index] : value;
    }
    *values = (KeyValues){.attrs = parameters.values, .inputs = parameters.values + attr_count};
    return check_stray_keys(arena, op, &parameters, spec, error);
}
