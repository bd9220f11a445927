#include "harness/cases/foreign_yaml.h"

#include "core/names.h"
#include "core/node_list.h"
#include "io/yaml_cases.h"
#include "io/yaml_tree.h"
#include "ops/op.h"

#include <string.h>

/* The keys that other tools seldom have, unlike `name` or `inputs`. It takes text, which may not have parsed, or in
 * which a slip may have made a key and its value one word. */
static bool has_telling_key(const char *text) {
    return g_regex_match_simple(
        "((?<![\\w-])(op|cases|shape|dtype|attrs|sweep)|^(- )?[{]?operator)[\"']?\\s*(:|=|\xef\xbc\x9a)", text,
        G_REGEX_CASELESS | G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

static bool text_has_other_key(const char *text) {
    return g_regex_match_simple("^(- +)?(?!name:|description:|x-)[\\w.-]+:", text,
                                G_REGEX_CASELESS | G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

static bool is_operator(const Node *node) {
    return node && node->text && op_find(node->text, node->place, NULL);
}

/* One sign is enough, however many keys are strange. */
static bool keys_resemble_case(const Node *map) {
    bool any_strange = false;
    for (int pair = 0; pair < map->count; pair++) {
        const char *key = node_key(map, pair)->text;
        g_autofree char *written = g_strconcat(key, ":", NULL);
        bool strange = name_index(key, yaml_case_keys) < 0 && g_ascii_strncasecmp(key, "x-", 2) != 0;
        if (has_telling_key(written) || (strange && is_operator(node_value(map, pair))))
            return true;
        any_strange |= strange;
    }
    return !any_strange;
}

static bool top_resembles_case(const Node *node) {
    bool found = node->text ? has_telling_key(node->text) : node->kind == NODE_MAP && keys_resemble_case(node);
    for (int i = 0; !found && node_is_list(node) && i < node->count; i++)
        found = top_resembles_case(node->items[i]);
    return found;
}

/* At any depth, as under a key that should have been `cases` or `inputs`. */
static bool holds_operator_or_shape(const Node *node) {
    bool found = is_operator(node_find(node, "op")) || node_is_list(node_find(node, "shape"));
    for (int i = 0; !found && i < node->count; i++)
        found = holds_operator_or_shape(node_is_list(node) ? node->items[i] : node_value(node, i));
    return found;
}

bool yaml_is_foreign(GBytes *text) {
    size_t length = g_bytes_get_size(text);
    const char *bytes = length ? g_bytes_get_data(text, NULL) : "";
    g_autoptr(Arena) arena = arena_new();
    const Node *documents = yaml_tree_parse(arena, NULL, bytes, length, NULL);
    if (!documents)
        return strlen(bytes) == length && text_has_other_key(bytes) && !has_telling_key(bytes);
    /* A word, or nothing at all, may be what is left of a case that was cut short. */
    return documents->count > 0 && documents->items[0]->count > 0 && !top_resembles_case(documents) &&
           !holds_operator_or_shape(documents);
}
