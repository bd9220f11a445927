#include "harness/cases/table_case.h"

#include "core/names.h"
#include "core/typed.h"
#include "ops/op.h"

#include <string.h>

enum { LONGEST_CONSTANT = 1024 };

/* Tables add _in__ to some names, and use axis and axes for each other. */
static const Node *find_attr(Arena *arena, const Node *attrs, const char *name) {
    const char *other = strcmp(name, "axis") == 0 ? "axes" : strcmp(name, "axes") == 0 ? "axis" : name;
    const char *const spellings[] = {name, arena_printf(arena, "%s_in__", name), other};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        if (node_present(node_find(attrs, spellings[i])))
            return node_find(attrs, spellings[i]);
    return NULL;
}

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
                  dtype_in(dtype_from_name(dtype->text), def->role == ROLE_VALUES ? DTYPES_INTEGER : DTYPES_ALL);
    const NodePair pairs[] = {{"value", fit_to_slot(arena, value, slot)}, {"dtype", usable ? dtype : NULL}};
    return node_new_map(arena, value->place, pairs, G_N_ELEMENTS(pairs));
}

static void adapt_inputs(Arena *arena, const OpDef *op, Case *spec) {
    const Node *given = spec->fields[CASE_INPUTS];
    int slots = op_input_slots(op);
    /* Too many is for binding to refuse, or to take as one list. */
    if (given->count > slots)
        return;
    NodePair inputs[MAX_INPUT_SLOTS];
    for (int slot = 0; slot < slots; slot++) {
        const InputDef *def = &op->inputs[slot];
        const Node *input = slot < given->count ? given->items[slot] : NULL;
        const Node *value = def->role == ROLE_DATA ? NULL : find_attr(arena, spec->fields[CASE_ATTRS], def->name);
        if (value)
            input = constant_input(arena, def, value, input);
        else if (def->kind == SLOT_DYNAMIC && input && input->kind == NODE_MAP)
            input = node_new_list(arena, input->place, &input, 1);
        inputs[slot] = (NodePair){def->name, input};
    }
    spec->fields[CASE_INPUTS] = node_new_map(arena, given->place, inputs, slots);
}

static void adapt_attrs(Arena *arena, const OpDef *op, Case *spec) {
    NodePair *attrs = ARENA_NEW(arena, NodePair, op_attr_count(op));
    /* A list's own length counts, and N is often left at its default. */
    for (int i = 0; i < op_attr_count(op); i++)
        if (strcmp(op->attrs[i].name, "N") != 0)
            attrs[i] = (NodePair){op->attrs[i].name, find_attr(arena, spec->fields[CASE_ATTRS], op->attrs[i].name)};
    spec->fields[CASE_ATTRS] = node_new_map(arena, spec->place, attrs, op_attr_count(op));
}

/* Only inference knows how many optional or dynamic outputs there are, and those have the data's dtype. */
static void adapt_outputs(Arena *arena, const OpDef *op, Case *spec) {
    const Node *declared = spec->fields[CASE_OUTPUTS];
    int count = 0;
    while (count < MIN(declared->count, op_output_slots(op)) && op->outputs[count].kind == SLOT_REQUIRED)
        count++;
    spec->fields[CASE_OUTPUTS] = node_new_list(arena, declared->place, declared->items, count);
}

/* A kernel ignores a key that it lacks. An API has parameters of its own, such as aclnnAdd's alpha, which change the
 * result. */
static bool check_api_attrs(Arena *arena, const OpDef *op, const Case *spec, GError **error) {
    const Node *attrs = spec->fields[CASE_ATTRS];
    for (int pair = 0; attrs && !spec->fields[CASE_DIRECT] && pair < attrs->count; pair++) {
        const Node *value = node_value(attrs, pair);
        bool used = !node_present(value);
        for (int i = 0; i < op_attr_count(op); i++)
            used |= find_attr(arena, attrs, op->attrs[i].name) == value;
        for (int slot = 0; slot < op_input_slots(op); slot++)
            used |= op->inputs[slot].role != ROLE_DATA && find_attr(arena, attrs, op->inputs[slot].name) == value;
        if (!used)
            return fail_at(error, STATUS_UNSUPPORTED, value->place,
                           "%s has no attribute '%.80s'; opsrun models the operator, not the API around it", op->name,
                           node_key(attrs, pair)->text);
    }
    return true;
}

void table_case_adapt(Arena *arena, Case *spec) {
    const Node *name = spec->fields[CASE_OP];
    if (!name || spec->status == STATUS_SKIPPED)
        return;
    const OpDef *op = op_find(name->text, name->place, NULL);
    GError *error = NULL;
    if (!op) {
        /* That comes before any fault in its cells, which may only follow from rules that opsrun does not know. */
        error_set(&error, STATUS_UNSUPPORTED, name->place,
                  "opsrun has no operator '%.80s'; `opsrun list ops` shows those it has", name->text);
        spec->status = STATUS_OK;
        case_reject(spec, arena, error);
    } else if (!check_api_attrs(arena, op, spec, &error)) {
        case_reject(spec, arena, error);
    } else if (spec->status == STATUS_OK) {
        adapt_inputs(arena, op, spec);
        adapt_attrs(arena, op, spec);
        adapt_outputs(arena, op, spec);
    }
}
