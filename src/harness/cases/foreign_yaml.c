#include "harness/cases/foreign_yaml.h"

#include "core/names.h"
#include "core/node_list.h"
#include "io/yaml_cases.h"
#include "io/yaml_tree.h"
#include "ops/op.h"

#include <string.h>

/* For text that did not parse, or in which a slip made a key and its value one word. */
static bool text_resembles_case(const char *text) {
    return g_regex_match_simple("(^|[^\\w-])(op|cases|shape)[\"']?\\s*(:|=|\xef\xbc\x9a)", text,
                                G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static bool text_has_other_key(const char *text) {
    return g_regex_match_simple("^(- +)?(?!name:|description:|x-)[\\w.-]+:", text,
                                G_REGEX_CASELESS | G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

/* Any file may have a name and a description, so those count for neither side. */
static bool keys_resemble_case(const Node *map) {
    static const char *const neutral[] = {"name", "description", NULL};
    int own = 0, others = 0;
    for (int pair = 0; pair < map->count; pair++) {
        const char *key = node_key(map, pair)->text;
        if (name_equal(key, "op") || name_equal(key, "cases") || text_resembles_case(key))
            return true;
        if (name_index(key, neutral) >= 0 || g_ascii_strncasecmp(key, "x-", 2) == 0)
            continue;
        /* Too many short words, such as os, are a slip away from op. */
        if (strlen(key) > 2 && name_mistyped(key, yaml_case_keys))
            own++;
        else
            others++;
    }
    return own >= others;
}

static bool resembles_case(const Node *node) {
    bool found = node->text ? text_resembles_case(node->text) : node->kind == NODE_MAP && keys_resemble_case(node);
    for (int i = 0; !found && node_is_list(node) && i < node->count; i++)
        found = resembles_case(node->items[i]);
    return found;
}

/* At any depth, as under a key that should have been `cases`. */
static bool names_an_operator(const Node *node) {
    const Node *op = node_find(node, "op");
    bool found = op && op->text && op_find(op->text, op->place, NULL);
    for (int i = 0; !found && i < node->count; i++)
        found = names_an_operator(node_is_list(node) ? node->items[i] : node_value(node, i));
    return found;
}

bool yaml_is_foreign(GBytes *text) {
    size_t length = g_bytes_get_size(text);
    const char *bytes = length ? g_bytes_get_data(text, NULL) : "";
    g_autoptr(Arena) arena = arena_new();
    const Node *documents = yaml_tree_parse(arena, NULL, bytes, length, NULL);
    if (!documents)
        return strlen(bytes) == length && text_has_other_key(bytes) && !text_resembles_case(bytes);
    /* A word, or nothing at all, may be what is left of a case that was cut short. */
    return documents->count > 0 && documents->items[0]->count > 0 && !resembles_case(documents) &&
           !names_an_operator(documents);
}
