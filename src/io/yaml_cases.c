#include "io/yaml_cases.h"

#include "core/names.h"
#include "io/cann_bench.h"
#include "io/json.h"
#include "io/msopst/cases.h"
#include "io/yaml_tree.h"

#include <string.h>

enum { KEY_ATTRIBUTES = CASE_FIELD_COUNT, KEY_CASES, KEY_COUNT };

const char *const yaml_case_keys[KEY_COUNT + 1] = {
    [CASE_NAME] = "name",
    [CASE_DESCRIPTION] = "description",
    [CASE_SWEEP] = "sweep",
    [CASE_DEFINE] = "define",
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

/* Only inputs, attrs, outputs and sweep are mappings, and those merge by key. */
static const Node *with_default(Arena *arena, const Node *own, const Node *fallback, bool keys_keep_case) {
    if (own && fallback && own->kind == NODE_MAP && fallback->kind == NODE_MAP)
        return node_merge(arena, own, fallback, !keys_keep_case);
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
    for (int field = 0; field < CASE_FIELD_COUNT; field++) {
        const Node *own = error ? node_find(node, yaml_case_keys[field]) : fields[field];
        bool python = case_may_call_function(added->fields[CASE_OP], added->fields[CASE_DEFINE]);
        added->fields[field] = with_default(arena, own, defaults[field], field == CASE_SWEEP || python);
    }
    if (error)
        case_reject(added, arena, error);
}

static bool add_document(Arena *arena, const Node *document, GPtrArray *cases, GError **error) {
    if (cann_bench_recognises(document))
        return cann_bench_read(arena, document, cases, error);
    if (msopst_recognises(document)) {
        msopst_read(arena, document, cases);
        return true;
    }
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

/* Where the text of a `define` begins in the file. Unless its lines are the file's, they count from its own start. */
static Place start_of_define(Arena *arena, const Node *define, char *const *lines, int line_count) {
    Place place = define->place;
    const char *first = define->text + strspn(define->text, "\n");
    g_autofree char *wanted = g_strndup(first, strcspn(first, "\n"));
    const char *header = place.line <= line_count ? lines[place.line - 1] : "";
    int line = place.line + (int)(first - define->text);
    const char *found = line < line_count && strchr(header, '|') ? strstr(lines[line], wanted) : NULL;
    if (found && lines[line] + strspn(lines[line], " ") >= found)
        return (Place){place.file, place.line + 1, (int)(found - lines[line]) + 1};
    found = strchr(define->text, '\n') ? NULL : strstr(header, wanted);
    if (found)
        return (Place){place.file, place.line, (int)g_utf8_pointer_to_offset(header, found) + 1};
    return (Place){arena_printf(arena, "%s:%d:%d: define", place.file, place.line, place.column), 1, 1};
}

static void place_defines(Arena *arena, const char *text, GPtrArray *cases, guint first) {
    g_auto(GStrv) lines = NULL;
    int line_count = 0;
    const Node *written = NULL;
    Node *placed = NULL;
    for (guint i = first; i < cases->len; i++) {
        const Node **define = &((Case *)cases->pdata[i])->fields[CASE_DEFINE];
        if (!*define || (*define)->kind != NODE_SCALAR)
            continue;
        if (!lines) {
            lines = g_strsplit(text, "\n", -1);
            line_count = (int)g_strv_length(lines);
        }
        if (*define != written) {
            written = *define;
            placed = arena_copy(arena, written, sizeof *written);
            placed->place = start_of_define(arena, written, lines, line_count);
        }
        *define = placed;
    }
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
    place_defines(arena, bytes, cases, before);
    return cases->len > before ||
           invalid_at(error, documents->place, "the file holds no case; write one, such as {op: Qr, shape: [64, 32]}");
}

/* Whether it had no quotes, and needs none in a flow collection. */
static bool may_go_bare(const Node *node) {
    const char *text = node->text;
    return node->kind == NODE_SCALAR && !node->quoted && text[strspn(text, "+-")] &&
           !text[strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+-.")] && g_ascii_strcasecmp(text, "null") != 0;
}

static cJSON *node_json(const Node *node) {
    if (may_go_bare(node))
        return cJSON_CreateRaw(node->text);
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
