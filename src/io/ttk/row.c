#include "io/ttk/row.h"

#include "core/node_list.h"
#include "core/typed.h"
#include "io/python_literal.h"
#include "io/ttk/blocked.h"
#include "io/ttk/chip.h"
#include "io/ttk/operands.h"

static bool is_needless(const Row *row, Column column) {
    return column >= COLUMN_ORI_SHAPES && column <= COLUMN_OUTPUT_ORI_FORMATS &&
           !formats_are_blocked(
               row->values[column < COLUMN_OUTPUT_ORI_SHAPES ? COLUMN_FORMATS : COLUMN_OUTPUT_FORMATS]);
}

static bool parse_cells(Row *row, GError **error) {
    for (Column column = COLUMN_SHAPES; column < COLUMN_COUNT; column++) {
        const Node *cell = row->cells[column];
        /* ELEWISE and REDUCE(1) leave the shape to inference. */
        if (!cell || is_needless(row, column) ||
            ((column == COLUMN_OUTPUT_SHAPES || column == COLUMN_OUTPUT_ORI_SHAPES) && g_ascii_isalpha(cell->text[0])))
            continue;
        const Node *value = python_literal_parse(row->arena, cell->text, (Place){0}, error);
        if (!value) {
            g_prefix_error(error, "%s cannot be read: ", row->headings[column]);
            return error_locate(error, cell->place);
        }
        if (value->kind == NODE_SCALAR || value->count > 0 || column == COLUMN_SHAPES)
            row->values[column] = node_moved_to(row->arena, value, cell->place);
    }
    return true;
}

static bool read_attrs(const Row *row, Case *spec, GError **error) {
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    for (Column column = COLUMN_COMPILE_ATTRS; column < COLUMN_COUNT; column++) {
        const Node *attrs = row->values[column];
        if (attrs && attrs->kind != NODE_MAP)
            return node_refuse(attrs, row->headings[column], "a dictionary, such as {'axis': 0}", error);
        for (int i = 0; attrs && column >= COLUMN_ATTRS && i < 2 * attrs->count; i++)
            g_ptr_array_add(items, (gpointer)attrs->items[i]);
    }
    const Node *attrs = node_new_collection(row->arena, NODE_MAP, row->place, items);
    const Node *compiled = row->values[COLUMN_COMPILE_ATTRS];
    spec->fields[CASE_ATTRS] = compiled ? node_merge(row->arena, attrs, compiled, true) : attrs;
    return true;
}

static bool read_heading(const Row *row, Case *spec, GError **error) {
    const Node *api = row->cells[COLUMN_API];
    spec->fields[CASE_DESCRIPTION] = row->cells[COLUMN_REMARK];
    spec->fields[CASE_OP] = api ? api : row->cells[COLUMN_OP];
    spec->row->names_api = api != NULL;
    if (!api && !row->as_graph)
        spec->fields[CASE_DIRECT] = node_new_scalar(row->arena, row->place, "true");
    bool enabled = true;
    if (row->cells[COLUMN_ENABLED] && !node_to_bool(row->cells[COLUMN_ENABLED], "is_enabled", &enabled, error))
        return false;
    if (!enabled)
        spec->status = STATUS_SKIPPED;
    return !enabled || spec->fields[CASE_OP] ||
           fail(error, STATUS_INVALID, "the row names no operator; fill in op_name or api_name");
}

static bool read_values(const Row *row, Case *spec, GError **error) {
    return row_read_operands(row, spec, error) && read_attrs(row, spec, error) && row_read_chip(row, spec, error);
}

/* Many rows only repeat the stored shapes or formats in the ori columns. */
static bool gives_logical_shapes(const Row *row) {
    const Node *ori = row->values[COLUMN_ORI_SHAPES] ? row->cells[COLUMN_ORI_SHAPES] : NULL;
    const Node *stored = row->cells[COLUMN_SHAPES];
    return ori && stored && !g_str_equal(ori->text, stored->text) &&
           !formats_are_blocked(row->values[COLUMN_ORI_FORMATS]);
}

static const Case *read_as_stored(Row row, const Case *spec) {
    Case *stored = arena_copy(row.arena, spec, sizeof *spec);
    stored->row = ARENA_NEW(row.arena, RowExtras, 1);
    row.values[COLUMN_FORMATS] = row.values[COLUMN_OUTPUT_FORMATS] = NULL;
    GError *error = NULL;
    if (!read_values(&row, stored, &error))
        case_reject(stored, row.arena, error);
    return stored;
}

bool row_to_case(Row *row, Case *spec, GError **error) {
    if (!read_heading(row, spec, error))
        return false;
    if (spec->status == STATUS_SKIPPED)
        return true;
    if (!parse_cells(row, error))
        return false;
    spec->row->scalar_dtypes = row->values[COLUMN_SCALAR_DTYPES];
    spec->row->scalar_ranges = row->values[COLUMN_SCALAR_RANGES];
    bool blocked = formats_are_blocked(row->values[COLUMN_FORMATS]);
    spec->row->lacks_logical_shape = blocked && !gives_logical_shapes(row);
    if (!spec->row->names_api && (blocked || formats_are_blocked(row->values[COLUMN_OUTPUT_FORMATS])))
        spec->row->as_stored = read_as_stored(*row, spec);
    return read_values(row, spec, error);
}
