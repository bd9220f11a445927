#include "io/msopst/cases.h"

#include "core/names.h"
#include "core/node_list.h"
#include "core/typed.h"
#include "io/msopst/fields.h"
#include "io/msopst/tensors.h"
#include "io/ttk/blocked.h"
#include "io/yaml_tree.h"

#include <string.h>

enum { KEY_NAME, KEY_OP, KEY_INPUTS, KEY_OUTPUTS, KEY_ATTRS, KEY_THRESHOLD, KEY_EXPECT, KEY_GOLDEN };

static const char *const keys[] = {"case_name",  "op",
                                   "input_desc", "output_desc",
                                   "attr",       "error_threshold",
                                   "expect",     "calc_expect_func_file",
                                   "st_mode",    "compile_flag",
                                   NULL};

/* One object of the file. */
typedef struct {
    Arena *arena;
    Case shared; /* what all its cases have */
    bool expects_refusal;
    const Node *close;
    Description *tensors; /* inputs, then outputs */
    int input_count, count;
    const Description *leader; /* the tensor with the most combinations */
} Object;

static bool is_object(const Node *node) {
    return node_find(node, "input_desc") || node_find(node, "output_desc");
}

bool msopst_recognises(const Node *document) {
    for (int i = 0; node_is_list(document) && i < document->count; i++)
        if (is_object(document->items[i]))
            return true;
    return is_object(document);
}

static bool nests(const Node *value, int depth) {
    for (int i = 0; depth > 0 && node_is_list(value) && i < value->count; i++)
        if (!nests(value->items[i], depth - 1))
            return false;
    return value->kind == (depth ? NODE_LIST : NODE_SCALAR);
}

static bool read_attr(Object *object, const Node *entry, GPtrArray *pairs, GError **error) {
    static const char *const names[] = {"name", "type", "value", NULL};
    static const char *const types[] = {"bool",        "int",           "float",    "string",
                                        "data_type",   "list_bool",     "list_int", "list_float",
                                        "list_string", "list_list_int", NULL};
    const Node *fields[G_N_ELEMENTS(names)] = {0};
    const char *name;
    int type;
    if (!msopst_fields(object->arena, entry, "an attribute", names, fields, &object->shared, error))
        return false;
    for (int i = 0; names[i]; i++)
        if (!fields[i])
            return invalid_at(error, entry->place, "the attribute has no %s; add it", names[i]);
    if (!node_to_text(fields[0], "name", &name, error) || !node_to_choice(fields[1], "type", types, &type, error))
        return false;
    if (!nests(fields[2], g_str_has_prefix(types[type], "list_") + g_str_has_prefix(types[type], "list_list_")))
        return node_refuse(fields[2], name, arena_printf(object->arena, "of its type, %s", types[type]), error);
    g_ptr_array_add(pairs, (gpointer)fields[0]);
    g_ptr_array_add(
        pairs, (gpointer)(g_str_equal(types[type], "data_type") ? msopst_dtype(object->arena, fields[2]) : fields[2]));
    return true;
}

static bool read_attrs(Object *object, const Node *list, GError **error) {
    g_autoptr(GPtrArray) pairs = g_ptr_array_new();
    for (int i = 0; list && i < list->count; i++)
        if (!read_attr(object, list->items[i], pairs, error))
            return false;
    object->shared.fields[CASE_ATTRS] = node_new_collection(object->arena, NODE_MAP, object->shared.place, pairs);
    return true;
}

static bool read_tensors(Object *object, const Node *inputs, const Node *outputs, GError **error) {
    object->input_count = inputs ? inputs->count : 0;
    object->count = object->input_count + outputs->count;
    object->leader = object->tensors = ARENA_NEW(object->arena, Description, object->count);
    for (int i = 0; i < object->count; i++) {
        bool is_input = inputs && i < inputs->count;
        Description *tensor = &object->tensors[i];
        if (!description_read(object->arena, is_input ? inputs->items[i] : outputs->items[i - object->input_count],
                              is_input, tensor, &object->shared, error))
            return false;
        object->leader = tensor->combinations > object->leader->combinations ? tensor : object->leader;
    }
    for (const Description *tensor = object->tensors; tensor < object->tensors + object->count; tensor++)
        if (!description_follows(tensor, object->leader))
            return invalid_at(error, tensor->place,
                              "this tensor's lists give %d cases, and those at line %d give %d; make them equally long",
                              (int)tensor->combinations, object->leader->place.line, (int)object->leader->combinations);
    return true;
}

static bool read_verdict(Object *object, const Node *threshold, const Node *expect, GError **error) {
    static const char *const outcomes[] = {"success", "failed", NULL};
    int outcome = 0;
    if (expect && !node_to_choice(expect, "expect", outcomes, &outcome, error))
        return false;
    object->expects_refusal = outcome == 1;
    if (!threshold)
        return true;
    if (!nests(threshold, 1) || threshold->count != 2)
        return node_refuse(threshold, "error_threshold", "an error and a share, such as [0.01, 0.05]", error);
    const NodePair pairs[] = {
        {"rtol", threshold->items[0]}, {"atol", threshold->items[0]}, {"ptol", threshold->items[1]}};
    object->close = node_new_map(object->arena, threshold->place, pairs, G_N_ELEMENTS(pairs));
    return true;
}

static bool read_object(Object *object, const Node *node, GError **error) {
    Arena *arena = object->arena;
    const Node *fields[G_N_ELEMENTS(keys)] = {0};
    const char *word;
    if (!msopst_fields(arena, node, "a case", keys, fields, &object->shared, error))
        return false;
    const Node *outputs = node_as_list(arena, fields[KEY_OUTPUTS]);
    if (!fields[KEY_OP] || !outputs || outputs->count == 0)
        return invalid_at(error, node->place, "the case has no %s; add it", fields[KEY_OP] ? "output_desc" : "op");
    if (!node_to_text(fields[KEY_OP], "op", &word, error) ||
        (fields[KEY_NAME] && !node_to_text(fields[KEY_NAME], "case_name", &word, error)))
        return false;
    object->shared.fields[CASE_OP] = fields[KEY_OP];
    if (fields[KEY_GOLDEN])
        case_note(&object->shared, arena, "calc_expect_func_file is not run; the reference is opsrun's own");
    return read_attrs(object, node_as_list(arena, fields[KEY_ATTRS]), error) &&
           read_verdict(object, fields[KEY_THRESHOLD], fields[KEY_EXPECT], error) &&
           read_tensors(object, node_as_list(arena, fields[KEY_INPUTS]), outputs, error);
}

/* How many inputs from `first` on are named like x0, x1 and so on. */
static int members_from(const Object *object, int first) {
    const char *name = object->tensors[first].name;
    int stem = (int)strlen(name) - 1, count = 0;
    for (; stem > 0 && first + count < object->input_count; count++) {
        g_autofree char *wanted = g_strdup_printf("%.*s%d", stem, name, count);
        if (!g_str_equal(object->tensors[first + count].name, wanted))
            break;
    }
    return count;
}

static const Node *grouped_inputs(const Object *object, const Node *const *tensors) {
    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    for (int i = 0, members; i < object->input_count; i += MAX(members, 1)) {
        members = members_from(object, i);
        g_ptr_array_add(
            inputs,
            (gpointer)(members ? node_new_list(object->arena, tensors[i]->place, tensors + i, members) : tensors[i]));
    }
    return node_new_collection(object->arena, NODE_LIST, object->shared.place, inputs);
}

static const Node *asked_outputs(const Object *object, const Node *declared) {
    Arena *arena = object->arena;
    Node *outputs = node_new_list(arena, declared->place, declared->items, declared->count);
    for (int i = 0; i < declared->count; i++) {
        const Node *tensor = declared->items[i];
        const NodePair pairs[] = {{"dtype", node_find(tensor, "dtype")}, {"close", object->close}};
        outputs->items[i] =
            with_format_of(arena, node_new_map(arena, tensor->place, pairs, G_N_ELEMENTS(pairs)), tensor);
    }
    return outputs;
}

static Case *make_case(const Object *object, int64_t index, bool as_stored) {
    Arena *arena = object->arena;
    Case *spec = arena_copy(arena, &object->shared, sizeof *spec);
    RowExtras *row = spec->row = ARENA_NEW(arena, RowExtras, 1);
    *row = (RowExtras){.expects_refusal = object->expects_refusal, .lists_go_by_name = true};
    const Node *name = spec->fields[CASE_NAME], **tensors = ARENA_NEW(arena, const Node *, object->count);
    if (name && object->leader->combinations > 1)
        spec->fields[CASE_NAME] =
            node_new_scalar(arena, name->place, arena_printf(arena, "%s-%d", name->text, (int)index + 1));
    bool blocked = false;
    for (int i = 0; i < object->count; i++) {
        const Description *tensor = &object->tensors[i];
        Combination taken = description_combination(tensor, object->leader, index);
        const Node *format = tensor->choices[VARIED_FORMAT]->items[taken.of[VARIED_FORMAT]];
        blocked |= formats_are_blocked(format);
        row->lacks_logical_shape |= formats_are_blocked(format) && tensor->is_input && !tensor->ori_shapes;
        if (i == 0)
            row->input_format =
                plain_format(arena, format, entry_or_only(tensor->ori_formats, taken.of[VARIED_FORMAT]), spec->place);
        GError *error = NULL;
        tensors[i] = description_tensor(arena, tensor, taken, as_stored, &error);
        if (!tensors[i])
            case_reject(spec, arena, error);
    }
    row->as_stored = blocked && !as_stored ? make_case(object, index, true) : NULL;
    if (spec->status != STATUS_OK)
        return spec;
    row->declared_outputs =
        node_new_list(arena, spec->place, tensors + object->input_count, object->count - object->input_count);
    spec->fields[CASE_INPUTS] = grouped_inputs(object, tensors);
    spec->fields[CASE_OUTPUTS] = asked_outputs(object, row->declared_outputs);
    return spec;
}

/* Its nodes, with long texts counting for more. */
static int64_t size_of(const Node *node) {
    int64_t size = 1 + (node->text ? (int64_t)strlen(node->text) / (int64_t)sizeof *node : 0);
    for (int i = 0; i < node->count; i++)
        size += size_of(node->kind == NODE_MAP ? node_value(node, i) : node->items[i]);
    return size;
}

/* Takes from `room` what the object's cases hold. */
static bool check_room(const Object *object, const Node *node, int64_t *room, GError **error) {
    int64_t size = size_of(node) * object->leader->combinations;
    if (size > *room)
        return invalid_at(error, node->place,
                          "with these cases the file is over the limit of 4 million values; split it");
    *room -= size;
    return true;
}

void msopst_read(Arena *arena, const Node *document, GPtrArray *cases) {
    const Node *list = node_as_list(arena, document);
    int64_t room = YAML_MAX_NODES;
    for (int i = 0; i < list->count; i++) {
        const Node *node = list->items[i], *name = node_find(node, "case_name");
        Object object = {.arena = arena,
                         .shared = {.place = node->place, .fields[CASE_NAME] = node_present(name) ? name : NULL}};
        GError *error = NULL;
        if (read_object(&object, node, &error) && check_room(&object, node, &room, &error)) {
            for (int64_t index = 0; index < object.leader->combinations; index++)
                g_ptr_array_add(cases, make_case(&object, index, false));
        } else {
            case_reject(&object.shared, arena, error);
            g_ptr_array_add(cases, arena_copy(arena, &object.shared, sizeof(Case)));
        }
    }
}
