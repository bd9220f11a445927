#include "io/yaml_write.h"

#include <string.h>
#include <yaml.h>

enum { LONGEST_LINE = 100 };

static int take_bytes(void *text, unsigned char *bytes, size_t count) {
    g_string_append_len(text, (const char *)bytes, (gssize)count);
    return 1;
}

/* The events are sound and the writer cannot fail, so only a lack of memory is left, on which GLib aborts too. */
static void emit(yaml_emitter_t *emitter, yaml_event_t *event, int made) {
    if (!made || !yaml_emitter_emit(emitter, event))
        g_error("cannot write YAML: %s", emitter->problem ? emitter->problem : "out of memory");
}

static int item_count(const Node *node) {
    return node->count << (node->kind == NODE_MAP);
}

/* Roughly, and only up to a little past the longest line. */
static size_t width_on_one_line(const Node *node) {
    if (node->kind == NODE_NULL)
        return strlen("null");
    if (node->text)
        return strchr(node->text, '\n') ? LONGEST_LINE + 1 : strlen(node->text);
    size_t width = 0;
    for (int i = 0; i < item_count(node) && width <= LONGEST_LINE; i++)
        width += width_on_one_line(node->items[i]) + strlen(", ");
    return width;
}

static bool is_list_of_scalars(const Node *node) {
    bool all = node->kind == NODE_LIST;
    for (int i = 0; all && i < node->count; i++)
        all = node->items[i]->text != NULL;
    return all;
}

/* Where a style cannot hold the text, the emitter takes one that can. */
static yaml_scalar_style_t style_of(const Node *scalar) {
    static const char *const nulls[] = {"", "~", "null", "Null", "NULL", NULL};
    if (scalar->kind == NODE_NULL)
        return YAML_PLAIN_SCALAR_STYLE;
    if (strchr(scalar->text, '\n'))
        return YAML_LITERAL_SCALAR_STYLE;
    return scalar->quoted || g_strv_contains(nulls, scalar->text) ? YAML_SINGLE_QUOTED_SCALAR_STYLE
                                                                  : YAML_PLAIN_SCALAR_STYLE;
}

static void emit_node(yaml_emitter_t *emitter, const Node *node, bool is_root) {
    yaml_event_t event;
    if (node->kind == NODE_NULL || node->kind == NODE_SCALAR) {
        g_autofree char *text = g_utf8_make_valid(node->kind == NODE_NULL ? "null" : node->text, -1);
        emit(emitter, &event,
             yaml_scalar_event_initialize(&event, NULL, NULL, (yaml_char_t *)text, -1, 1, 1, style_of(node)));
        return;
    }
    bool map = node->kind == NODE_MAP;
    bool flow = !is_root && (is_list_of_scalars(node) || width_on_one_line(node) <= LONGEST_LINE);
    emit(emitter, &event,
         map ? yaml_mapping_start_event_initialize(&event, NULL, NULL, 1,
                                                   flow ? YAML_FLOW_MAPPING_STYLE : YAML_BLOCK_MAPPING_STYLE)
             : yaml_sequence_start_event_initialize(&event, NULL, NULL, 1,
                                                    flow ? YAML_FLOW_SEQUENCE_STYLE : YAML_BLOCK_SEQUENCE_STYLE));
    for (int i = 0; i < item_count(node); i++)
        emit_node(emitter, node->items[i], false);
    emit(emitter, &event, map ? yaml_mapping_end_event_initialize(&event) : yaml_sequence_end_event_initialize(&event));
}

void yaml_append(GString *text, const Node *document) {
    yaml_emitter_t emitter;
    yaml_event_t event;
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output(&emitter, take_bytes, text);
    yaml_emitter_set_unicode(&emitter, 1);
    yaml_emitter_set_width(&emitter, -1);
    emit(&emitter, &event, yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING));
    emit(&emitter, &event, yaml_document_start_event_initialize(&event, NULL, NULL, NULL, 1));
    emit_node(&emitter, document, true);
    emit(&emitter, &event, yaml_document_end_event_initialize(&event, 1));
    emit(&emitter, &event, yaml_stream_end_event_initialize(&event));
    yaml_emitter_delete(&emitter);
}
