#include "io/ttk/row.h"

#include "core/names.h"
#include "core/tensor.h"
#include "core/typed.h"
#include "io/python_literal.h"

#include <string.h>

/* A row whose structured cells have been parsed. */
typedef struct {
    const Row *row;
    Arena *arena;
    const Node *values[COLUMN_COUNT];
} Parsed;

static bool parse_cells(Parsed *parsed, GError **error) {
    for (Column column = COLUMN_SHAPES; column < COLUMN_COUNT; column++) {
        const Node *cell = parsed->row->cells[column];
        if (!cell)
            continue;
        parsed->values[column] = python_literal_parse(parsed->arena, cell->text, (Place){0}, error);
        if (!parsed->values[column]) {
            g_prefix_error(error, "%s cannot be read: ", parsed->row->headings[column]);
            return error_locate(error, cell->place);
        }
        parsed->values[column] = node_moved_to(parsed->arena, parsed->values[column], cell->place);
    }
    return true;
}

static bool is_list(const Node *node) {
    return node && node->kind == NODE_LIST;
}

static int list_length(const Node *node) {
    return node && node->kind == NODE_LIST ? node->count : 0;
}

static bool holds_lists(const Node *node) {
    for (int i = 0; i < list_length(node); i++)
        if (is_list(node->items[i]))
            return true;
    return false;
}

/* A column's entry for one tensor. A lone entry serves every tensor, and a short column leaves the rest to their
 * defaults. Where entries are themselves lists, as ranges are, a flat column is one entry. */
static const Node *entry_for(const Node *column, int index, bool entries_are_lists) {
    if (entries_are_lists ? holds_lists(column) : is_list(column))
        column = column->count == 1 ? column->items[0] : index < column->count ? column->items[index] : NULL;
    return node_present(column) ? column : NULL;
}

static const Node *tensor_entry(const Parsed *parsed, Column column, int index, int member) {
    bool lists = column == COLUMN_RANGES;
    const Node *entries = parsed->values[column], *shapes = parsed->values[COLUMN_SHAPES];
    /* Where a list is the only input, a longer column can only go by its members. */
    if (column != COLUMN_OUTPUT_DTYPES && list_length(entries) > 1 && list_length(shapes) == 1 &&
        holds_lists(shapes->items[0]))
        return entry_for(entries, member, lists);
    return entry_for(entry_for(entries, index, lists), member, lists);
}

/* The vendor has dtypes that opsrun lacks. Only a near miss of one of ours that is none of those is a mistake. */
static bool check_dtype(const Parsed *parsed, const Node *node, GError **error) {
    static const char *const foreign[] = {"complex32", "hifloat", "float8", "float6_", "float4", "fp8",
                                          "fp4",       "int4",    "int2",   "uint1_",  "qint",   "quint"};
    if (!node || !node->text || dtype_from_name(node->text))
        return true;
    g_autofree char *name = g_strconcat(node->text, "_", NULL);
    bool known = !name_nearest(node->text, dtype_names(parsed->arena));
    for (size_t i = 0; i < G_N_ELEMENTS(foreign); i++)
        known |= g_str_has_prefix(name, foreign[i]);
    DType unused;
    return known ? fail_at(error, STATUS_UNSUPPORTED, node->place, "opsrun has no dtype '%.40s'", node->text)
                 : node_to_dtype(node, "dtype", &unused, error);
}

static bool check_layouts(const Node *formats, GError **error) {
    for (int i = 0; is_list(formats) && i < formats->count; i++)
        if (!check_layouts(formats->items[i], error))
            return false;
    return !formats || !formats->text || layout_check(formats->text, formats->place, error);
}

static const Node *as_list(Arena *arena, const Node *node) {
    return node->kind == NODE_SCALAR ? node_new_list(arena, node->place, &node, 1) : node;
}

static const Node *make_tensor(const Parsed *parsed, const Node *shape, int index, int member, GError **error) {
    const Node *dtype = tensor_entry(parsed, COLUMN_DTYPES, index, member);
    if (!dtype)
        error_set(error, STATUS_INVALID, shape->place, "input %d has no dtype; give one for each input, or one for all",
                  index + 1);
    if (!dtype || !check_dtype(parsed, dtype, error))
        return NULL;
    const NodePair pairs[] = {{"shape", as_list(parsed->arena, shape)},
                              {"dtype", dtype},
                              {"fill", node_new_scalar(parsed->arena, shape->place, "ttk")},
                              {"range", tensor_entry(parsed, COLUMN_RANGES, index, member)}};
    return node_new_map(parsed->arena, shape->place, pairs, G_N_ELEMENTS(pairs));
}

static const Node *make_input(const Parsed *parsed, const Node *shape, int index, GError **error) {
    if (!holds_lists(shape))
        return node_present(shape) ? make_tensor(parsed, shape, index, 0, error) : shape;
    const Node **members = ARENA_NEW(parsed->arena, const Node *, shape->count);
    for (int member = 0; member < shape->count; member++) {
        members[member] = make_tensor(parsed, shape->items[member], index, member, error);
        if (!members[member])
            return NULL;
    }
    return node_new_list(parsed->arena, shape->place, members, shape->count);
}

/* An API table lists its outputs among its inputs. */
static bool is_output(const Parsed *parsed, int index, int count) {
    const Node *indexes = parsed->values[COLUMN_OUTPUT_INDEXES];
    if (!node_present(indexes))
        return parsed->row->cells[COLUMN_API] && index == count - 1;
    indexes = as_list(parsed->arena, indexes);
    int64_t listed;
    for (int i = 0; is_list(indexes) && i < indexes->count; i++)
        if (node_to_integer(indexes->items[i], "", &listed, NULL) && (listed == index || listed == index - count))
            return true;
    return false;
}

/* Older tables list a dynamic input's tensors flat, and say apart how many belong together. */
static const Node *group_inputs(const Parsed *parsed, const GPtrArray *flat) {
    const Node *sizes = parsed->values[COLUMN_LIST_SIZES], **inputs = (const Node **)flat->pdata;
    g_autoptr(GPtrArray) grouped = g_ptr_array_new();
    for (int next = 0, slot = 0; next < (int)flat->len; slot++) {
        int64_t size = 0;
        if (is_list(sizes) && slot < sizes->count)
            node_to_integer(sizes->items[slot], "", &size, NULL);
        size = CLAMP(size, 0, (int)flat->len - next);
        g_ptr_array_add(grouped,
                        (gpointer)(size ? node_new_list(parsed->arena, inputs[next]->place, inputs + next, (int)size)
                                        : inputs[next]));
        next += (int)MAX(size, 1);
    }
    return node_new_collection(parsed->arena, NODE_LIST, parsed->row->place, grouped);
}

static bool add_output(const Parsed *parsed, const Node *dtype, GPtrArray *outputs, GError **error) {
    g_ptr_array_add(outputs, node_new_map(parsed->arena, dtype ? dtype->place : parsed->row->place,
                                          &(NodePair){"dtype", dtype}, 1));
    return check_dtype(parsed, dtype, error);
}

static bool read_operands(const Parsed *parsed, Case *spec, GError **error) {
    const Node *shapes = parsed->values[COLUMN_SHAPES], *declared = parsed->values[COLUMN_OUTPUT_DTYPES];
    if (!shapes || shapes->kind == NODE_MAP || shapes->kind == NODE_NULL)
        return fail(error, STATUS_INVALID,
                    "the row has no input shapes; give one for each input, such as ((2, 3), (3,))");
    /* A flat run of numbers is one shape. */
    if (!holds_lists(shapes) && (!is_list(shapes) || shapes->count > 0))
        shapes = node_new_list(parsed->arena, shapes->place, &shapes, 1);
    g_autoptr(GPtrArray) inputs = g_ptr_array_new(), outputs = g_ptr_array_new();
    for (int i = 0; i < shapes->count; i++) {
        const Node *input = make_input(parsed, shapes->items[i], i, error);
        if (!input)
            return false;
        if (!is_output(parsed, i, shapes->count))
            g_ptr_array_add(inputs, (gpointer)input);
        else if (!add_output(parsed, node_find(input, "dtype"), outputs, error))
            return false;
    }
    for (int i = 0; declared && i < (is_list(declared) ? declared->count : 1); i++)
        if (!add_output(parsed, tensor_entry(parsed, COLUMN_OUTPUT_DTYPES, i, 0), outputs, error))
            return false;
    spec->fields[CASE_INPUTS] = group_inputs(parsed, inputs);
    spec->fields[CASE_OUTPUTS] = node_new_collection(parsed->arena, NODE_LIST, parsed->row->place, outputs);
    return true;
}

static bool read_attrs(const Parsed *parsed, Case *spec, GError **error) {
    for (Column column = COLUMN_ATTRS; column <= COLUMN_MORE_ATTRS; column++) {
        const Node *attrs = parsed->values[column], *earlier = spec->fields[CASE_ATTRS];
        if (!node_present(attrs) || (is_list(attrs) && attrs->count == 0))
            continue;
        if (attrs->kind != NODE_MAP)
            return node_refuse(attrs, parsed->row->headings[column], "a dictionary, such as {'axis': 0}", error);
        spec->fields[CASE_ATTRS] = earlier ? node_merge(parsed->arena, earlier, attrs, true) : attrs;
    }
    return true;
}

static bool read_heading(const Row *row, Case *spec, GError **error) {
    static const char api_prefix[] = "aclnn";
    const Node *api = row->cells[COLUMN_API];
    spec->fields[CASE_NAME] = row->cells[COLUMN_NAME];
    spec->fields[CASE_DESCRIPTION] = row->cells[COLUMN_REMARK];
    spec->fields[CASE_OP] = api ? api : row->cells[COLUMN_OP];
    if (api && g_ascii_strncasecmp(api->text, api_prefix, strlen(api_prefix)) == 0)
        spec->fields[CASE_OP] = node_new_scalar(row->arena, api->place, api->text + strlen(api_prefix));
    if (!api && !row->as_graph)
        spec->fields[CASE_DIRECT] = node_new_scalar(row->arena, row->place, "true");
    bool enabled = true;
    if (row->cells[COLUMN_ENABLED] && !node_to_bool(row->cells[COLUMN_ENABLED], "is_enabled", &enabled, error))
        return false;
    if (!enabled)
        spec->status = STATUS_SKIPPED;
    return !enabled || spec->fields[CASE_OP] ||
           fail(error, STATUS_INVALID, "the row names no operator; fill in op_name");
}

bool row_to_case(const Row *row, Case *spec, GError **error) {
    Parsed parsed = {.row = row, .arena = row->arena};
    if (!read_heading(row, spec, error))
        return false;
    return spec->status == STATUS_SKIPPED ||
           (parse_cells(&parsed, error) && read_attrs(&parsed, spec, error) && read_operands(&parsed, spec, error) &&
            check_layouts(parsed.values[COLUMN_FORMATS], error) &&
            check_layouts(parsed.values[COLUMN_OUTPUT_FORMATS], error));
}
