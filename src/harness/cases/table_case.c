#include "harness/cases/table_case.h"

#include "core/names.h"
#include "core/node_list.h"
#include "core/typed.h"
#include "harness/cases/table_api.h"
#include "harness/cases/table_keys.h"
#include "io/ttk/blocked.h"

#include <string.h>

enum { LONGEST_CONSTANT = 1024 };

/* A single value is repeated to fill the input's declared shape. */
static const Node *fit_to_slot(Arena *arena, const Node *value, const Node *slot) {
    const Node *shape = node_find(slot, "shape");
    const Node *single = value->kind == NODE_LIST && value->count == 1 ? value->items[0] : value;
    int64_t count;
    if (!shape || single->kind != NODE_SCALAR || shape->kind != NODE_LIST)
        return value;
    if (shape->count != 1 || !node_to_integer(shape->items[0], "", &count, NULL) || count < 1 ||
        count > LONGEST_CONSTANT)
        return shape->count == 0 ? single : value;
    const Node **items = ARENA_NEW(arena, const Node *, count);
    for (int i = 0; i < count; i++)
        items[i] = single;
    return node_new_list(arena, value->place, items, (int)count);
}

/* Some tables declare a list of integers as floats. */
static const Node *constant_input(Arena *arena, const InputDef *def, const Node *value, const Node *slot) {
    const Node *dtype = node_find(slot, "dtype");
    bool usable = dtype && dtype->text &&
                  dtype_in(dtype_from_name(dtype->text), def->role == ROLE_VALUES ? DTYPES_INTEGER : DTYPES_STORED);
    const NodePair pairs[] = {{"value", fit_to_slot(arena, value, slot)}, {"dtype", usable ? dtype : NULL}};
    return node_new_map(arena, value->place, pairs, G_N_ELEMENTS(pairs));
}

/* A single value fills the declared shape, and a list is laid out in it. */
static const Node *data_input(Arena *arena, const Node *value, const Node *slot) {
    const Node *view = node_find(slot, "view"), *dtype = node_find(slot, "dtype");
    const Node *single = node_is_list(value) && value->count == 1 ? value->items[0] : value;
    DType type = dtype->text ? dtype_from_name(dtype->text) : DTYPE_NONE;
    Scalar unused;
    /* A range would fill imaginary parts too, and would saturate a value that binding ought to refuse. */
    bool fills = dtype_in(type, DTYPES_ORDERED) && node_to_element(single, "", type, &unused, NULL);
    const NodePair pairs[] = {{"shape", node_find(view ? view : slot, "shape")},
                              {"dtype", dtype},
                              {"fill", fills ? node_find(slot, "fill") : NULL},
                              {fills ? "range" : "value", fills ? node_as_list(arena, single) : value}};
    return with_format_of(arena, node_new_map(arena, value->place, pairs, G_N_ELEMENTS(pairs)), slot);
}

/* Whether the row leaves the tensor's elements to chance. */
static bool is_drawn(const Node *tensor) {
    const Node *shape = node_find(tensor, "shape");
    bool empty = shape && shape->count == 1 && g_strcmp0(shape->items[0]->text, "0") == 0;
    return node_find(tensor, "fill") && !empty && !range_only_value(node_find(tensor, "range"));
}

/* `value` is what the attributes give for the input, or NULL. */
static bool adapt_input(Arena *arena, const InputDef *def, const Node *value, const Node **input, GError **error) {
    const Node *slot = *input;
    if (value && node_find(slot, "file"))
        return invalid_at(error, value->place, "%s has both a value and a file; write None for the file", def->name);
    if (value && def->role == ROLE_DATA && (def->kind == SLOT_DYNAMIC || !node_find(slot, "dtype")))
        return invalid_at(error, value->place, "%s has a value, so it needs one shape among the inputs", def->name);
    if (slot && !value && def->role == ROLE_VALUES && is_drawn(slot))
        return invalid_at(error, slot->place,
                          "the constant input %s has no value; give it in attributes, as {'%s': ...}", def->name,
                          def->name);
    if (value)
        *input = def->role == ROLE_DATA ? data_input(arena, value, slot) : constant_input(arena, def, value, slot);
    else if (def->kind == SLOT_DYNAMIC && slot && slot->kind == NODE_MAP)
        *input = node_as_list(arena, slot);
    return true;
}

static bool adapt_inputs(Arena *arena, const OpDef *op, const KeyValues *values, Case *spec, GError **error) {
    const Node *given = spec->fields[CASE_INPUTS];
    int slots = op_input_slots(op);
    /* Too many is one list, or else for binding to refuse. */
    if (given->count > slots && (slots > 1 || op_inputs(op)[0].kind != SLOT_DYNAMIC || node_is_list(given->items[0])))
        return true;
    if (given->count > slots)
        given = node_new_list(arena, given->place, &given, 1);
    NodePair *inputs = ARENA_NEW(arena, NodePair, slots);
    for (int slot = 0; slot < slots; slot++) {
        inputs[slot] = (NodePair){op_inputs(op)[slot].name, slot < given->count ? given->items[slot] : NULL};
        if (!adapt_input(arena, &op_inputs(op)[slot], values->inputs[slot], &inputs[slot].value, error))
            return false;
    }
    spec->fields[CASE_INPUTS] = node_new_map(arena, given->place, inputs, slots);
    return true;
}

/* A list's own length counts, and N is often left at its default of 1. */
static void note_list_length(Arena *arena, const OpDef *op, const Node *stated, Case *spec) {
    const Node *list = node_find(spec->fields[CASE_INPUTS], op_inputs(op)[0].name);
    int64_t count;
    if (list && stated && node_to_integer(stated, "", &count, NULL) && count != 1 && count != list->count)
        case_note(spec, arena, "N is %s, but the row's %d tensors count", stated->text, list->count);
}

static void adapt_attrs(Arena *arena, const OpDef *op, const KeyValues *values, Case *spec) {
    NodePair *attrs = ARENA_NEW(arena, NodePair, op_attr_count(op));
    for (int i = 0; i < op_attr_count(op); i++)
        if (strcmp(op->attrs[i].name, "N") == 0)
            note_list_length(arena, op, values->attrs[i], spec);
        else
            attrs[i] = (NodePair){op->attrs[i].name, values->attrs[i]};
    spec->fields[CASE_ATTRS] = node_new_map(arena, spec->place, attrs, op_attr_count(op));
}

/* Only inference knows how many optional or dynamic outputs there are, and those have the data's dtype. */
static void adapt_outputs(Arena *arena, const OpDef *op, Case *spec) {
    const Node *given = spec->fields[CASE_OUTPUTS];
    const Node **outputs = arena_copy(arena, given->items, (size_t)given->count * sizeof *outputs);
    int required = 0;
    while (required < op_output_slots(op) && op_outputs(op)[required].kind == SLOT_REQUIRED)
        required++;
    for (int i = required; i < given->count; i++) {
        const NodePair kept[] = {{"expect", node_find(outputs[i], "expect")},
                                 {"close", node_find(outputs[i], "close")}};
        outputs[i] =
            with_format_of(arena, node_new_map(arena, outputs[i]->place, kept, G_N_ELEMENTS(kept)), outputs[i]);
    }
    spec->fields[CASE_OUTPUTS] = node_new_list(arena, given->place, outputs, given->count);
}

static const OpDef *find_operator(Arena *arena, Case *spec, GError **error) {
    const Node *written = spec->fields[CASE_OP];
    if (first_lookalike(written->text)) {
        refuse_lookalike(first_lookalike(written->text), written->place, error);
        return NULL;
    }
    if (spec->row->names_api && !table_api_translate(arena, spec, error))
        return NULL;
    const Node *name = spec->fields[CASE_OP];
    bool as_written = spec->row->names_api || plain_operator_name(name->text) != name->text;
    const OpDef *op =
        op_find(as_written ? name->text : arena_printf(arena, IR_PREFIX "%s", name->text), name->place, NULL);
    if (!op)
        error_set(error, STATUS_UNSUPPORTED, name->place,
                  "opsrun has no operator '%.80s'; `opsrun list ops` shows those it has", name->text);
    else
        spec->fields[CASE_OP] = node_new_scalar(arena, name->place, op->name);
    return op;
}

void table_case_adapt(Arena *arena, Case *spec) {
    if (!spec->fields[CASE_OP] || spec->status == STATUS_SKIPPED)
        return;
    GError *error = NULL;
    const OpDef *op = find_operator(arena, spec, &error);
    KeyValues values;
    /* That comes before any fault in its cells, which may only follow from rules that opsrun does not know. */
    if (!op)
        spec->status = STATUS_OK;
    if (spec->status != STATUS_OK)
        return;
    if (!op || !table_keys_sort(arena, op, spec, &values, &error) || !adapt_inputs(arena, op, &values, spec, &error)) {
        case_reject(spec, arena, error);
        return;
    }
    adapt_attrs(arena, op, &values, spec);
    adapt_outputs(arena, op, spec);
}
