#include "io/yaml_cases.h"

#include "core/names.h"
#include "io/json.h"
#include "io/yaml_tree.h"

enum { KEY_ATTRIBUTES = CASE_FIELD_COUNT, KEY_CASES, KEY_COUNT };

const char *const yaml_case_keys[KEY_COUNT + 1] = {
    [CASE_NAME] = "name",
    [CASE_DESCRIPTION] = "description",
    [CASE_SWEEP] = "sweep",
    [CASE_OP] = "op",
    [CASE_ARCH] = "arch",
    [CASE_CORE] = "core",
    [CASE_DIRECT] = "direct",
    [CASE_SEED] = "seed",
    [CASE_SHAPE] = "shape",
    [CASE_DTYPE] = "dtype",
    [CASE_INPUTS] = "inputs",
    [CASE_ATTRS] = "attrs",
    [CASE_OUTPUTS] = "outputs",
    [CASE_EXPECT_CORE] = "expect_core",
    [KEY_ATTRIBUTES] = "attributes",
    [KEY_CASES] = "cases",
};

static const Node *without_extensions(Arena *arena, const Node *map) {
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    for (int pair = 0; pair < map->count; pair++)
        if (g_ascii_strncasecmp(node_key(map, pair)->text, "x-", 2) != 0) {
            g_ptr_array_add(items, (gpointer)node_key(map, pair));
            g_ptr_array_add(items, (gpointer)node_value(map, pair));
        }
    return (int)items->len == 2 * map->count ? map : node_new_collection(arena, NODE_MAP, map->place, items);
}

static bool read_fields(Arena *arena, const Node *node, const Node *fields[KEY_COUNT], GError **error) {
    if (node->kind != NODE_MAP)
        return node_refuse(node, "a case", "a mapping, such as {op: Qr, shape: [64, 32]}", error);
    if (!node_fields(without_extensions(arena, node), "key", yaml_case_keys, fields, error))
        return false;
    if (fields[KEY_ATTRIBUTES] && fields[CASE_ATTRS])
        return invalid_at(error, fields[KEY_ATTRIBUTES]->place, "attributes and attrs are one key; keep one");
    if (fields[KEY_ATTRIBUTES])
        fields[CASE_ATTRS] = fields[KEY_ATTRIBUTES];
    return true;
}

/* Only inputs, attrs, outputs and sweep are mappings, and those merge by key. A sweep's keys keep their case. */
static const Node *with_default(Arena *arena, int field, const Node *own, const Node *fallback) {
    if (own && fallback && own->kind == NODE_MAP && fallback->kind == NODE_MAP)
        return node_merge(arena, own, fallback, field != CASE_SWEEP);
    return own ? own : fallback;
}

static void add_case(Arena *arena, const Node *node, const Node *const *defaults, GPtrArray *cases) {
    Case *added = ARENA_NEW(arena, Case, 1);
    added->place = node->place;
    g_ptr_array_add(cases, added);
    const Node *fields[KEY_COUNT] = {0};
    GError *error = NULL;
    if (read_fields(arena, node, fields, &error) && fields[KEY_CASES])
        error_set(&error, STATUS_INVALID, fields[KEY_CASES]->place, "cases cannot nest; start a new document with ---");
    /* A rejected case keeps its name, and its inputs stay safe from other cases' writes. */
    for (int field = 0; field < CASE_FIELD_COUNT; field++)
        added->fields[field] =
            with_default(arena, field, error ? node_find(node, yaml_case_keys[field]) : fields[field], defaults[field]);
    if (error)
        case_reject(added, arena, error);
}

static bool add_document(Arena *arena, const Node *document, GPtrArray *cases, GError **error) {
    const Node *defaults[KEY_COUNT] = {0};
    const Node *list = node_find(document, "cases");
    if (list && !read_fields(arena, document, defaults, error))
        return false;
    if (list && list->kind != NODE_LIST)
        return node_refuse(list, "cases", "a list of cases", error);
    list = list ? list : document;
    int64_t shared = 0;
    for (int field = 0; field < CASE_FIELD_COUNT; field++)
        shared += defaults[field] && defaults[field]->kind == NODE_MAP ? defaults[field]->count : 0;
    if (shared * list->count > YAML_MAX_NODES)
        return invalid_at(error, list->place, "with their defaults, these cases are over the limit of 4 million nodes");
    if (list->kind == NODE_LIST)
        for (int i = 0; i < list->count; i++)
            add_case(arena, list->items[i], defaults, cases);
    else if (node_present(document) && (document->kind != NODE_MAP || without_extensions(arena, document)->count))
        add_case(arena, document, defaults, cases);
    return true;
}

bool yaml_cases_parse(Arena *arena, const char *file, GBytes *text, GPtrArray *cases, GError **error) {
    gsize length;
    const char *bytes = g_bytes_get_data(text, &length);
    const Node *documents = yaml_tree_parse(arena, file, bytes ? bytes : "", length, error);
    if (!documents)
        return false;
    guint before = cases->len;
    for (int i = 0; i < documents->count; i++) {
        GError *trouble = NULL;
        if (!add_document(arena, documents->items[i], cases, &trouble)) {
            Case *rejected = ARENA_NEW(arena, Case, 1);
            rejected->place = documents->items[i]->place;
            case_reject(rejected, arena, trouble);
            g_ptr_array_add(cases, rejected);
        }
    }
    return cases->len > before ||
           invalid_at(error, documents->place, "the file holds no case; write one, such as {op: Qr, shape: [64, 32]}");
}

static cJSON *node_json(const Node *node) {
    if (node->text)
        return json_text(node->kind == NODE_NULL ? NULL : node->text);
    cJSON *json = node->kind == NODE_MAP ? cJSON_CreateObject() : cJSON_CreateArray();
    for (int i = 0; i < node->count; i++)
        if (node->kind == NODE_MAP)
            json_add(json, node_key(node, i)->text, node_json(node_value(node, i)));
        else
            cJSON_AddItemToArray(json, node_json(node->items[i]));
    return json;
}

/* JSON is YAML. */
char *yaml_cases_format(const Case *spec) {
    g_autoptr(cJSON) json = cJSON_CreateObject();
    for (int field = 0; field < CASE_FIELD_COUNT; field++)
        if (spec->fields[field])
            json_add(json, yaml_case_keys[field], node_json(spec->fields[field]));
    GString *text = g_string_new(NULL);
    json_append(text, json);
    return g_string_free(text, FALSE);
}
