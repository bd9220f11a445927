#include "harness/bind/stand_in.h"

#include "core/names.h"
#include "core/typed.h"
#include "harness/bind/inputs.h"
#include "ops/op.h"
#include "platform/routes.h"

static bool is_tensor(const Node *node) {
    long double number;
    return node->kind == NODE_MAP || (node->kind == NODE_SCALAR && !node_to_real(node, "", &number, NULL));
}

static bool is_tensor_list(const Node *node) {
    bool all = node->kind == NODE_LIST && node->count > 0 && node->count <= MAX_DYNAMIC_OPERANDS;
    for (int i = 0; all && i < node->count; i++)
        all = is_tensor(node->items[i]);
    return all;
}

/* A map's keys may come in any order, so the vendor's usual names for a first input say which one is tested. */
static int leading_input(const Node *inputs) {
    static const char *const usual[] = {"x", "var", "ref", "self", "data", "input", NULL};
    for (int i = 0; inputs->kind == NODE_MAP && i < inputs->count; i++)
        if (node_key(inputs, i)->text && name_index(node_key(inputs, i)->text, usual) >= 0)
            return i;
    return 0;
}

/* A slot for each input. Bare numbers are left out, and without inputs the case's shape stands for one. */
static GivenTensors *declare_inputs(Job *job, OpDef *op) {
    const Node *inputs = job->fields[CASE_INPUTS];
    int count = inputs && inputs->kind != NODE_SCALAR ? inputs->count : 0, leader = count ? leading_input(inputs) : 0;
    InputDef *slots = ARENA_NEW(job->arena, InputDef, count + 2);
    GivenTensors *given = ARENA_NEW(job->arena, GivenTensors, count + 1);
    slots[0] = (InputDef){.name = "x", .dtypes = DTYPES_STORED};
    given[0].count = job->fields[CASE_SHAPE] != NULL;
    for (int slot = 0; slot < count; slot++) {
        int i = slot == 0 ? leader : slot - (slot <= leader);
        bool named = inputs->kind == NODE_MAP;
        const Node *const *node = &inputs->items[named ? 2 * i + 1 : i];
        const char *key = named ? node_key(inputs, i)->text : NULL;
        bool is_list = is_tensor_list(*node);
        slots[slot] = (InputDef){.name = key ? key : arena_printf(job->arena, "input %d", i),
                                 .dtypes = DTYPES_STORED,
                                 .own_dtype = true,
                                 .kind = is_list ? SLOT_DYNAMIC : SLOT_REQUIRED};
        given[slot] = is_list ? (GivenTensors){(*node)->items, (*node)->count} : (GivenTensors){node, is_tensor(*node)};
    }
    op->input_list = slots;
    return given;
}

/* Each attribute that is one word becomes a choice of just that word. */
static void declare_attrs(Job *job, OpDef *op) {
    const Node *given = job->fields[CASE_ATTRS];
    int pairs = given && given->kind == NODE_MAP ? given->count : 0, count = 0;
    AttrDef *attrs = ARENA_NEW(job->arena, AttrDef, pairs + 1);
    for (int i = 0; i < pairs; i++)
        if (node_key(given, i)->text && node_value(given, i)->kind == NODE_SCALAR)
            attrs[count++] = (AttrDef){.name = node_key(given, i)->text,
                                       .kind = ATTR_CHOICE,
                                       .choices = arena_append_text(job->arena, NULL, node_value(given, i)->text)};
    op->attrs = attrs;
    job->problem.attrs = ARENA_NEW(job->arena, int, 1);
}

/* What the case asks of its first output, or else its own dtype. */
static DType output_dtype(const Job *job) {
    const Node *outputs = job->fields[CASE_OUTPUTS];
    const Node *named =
        outputs && outputs->count ? node_find(outputs->items[outputs->kind == NODE_MAP], "dtype") : NULL;
    named = named ? named : job->fields[CASE_DTYPE];
    return named && named->text ? dtype_from_name(named->text) : DTYPE_NONE;
}

bool bind_stand_in(Job *job, const char *name) {
    Problem *problem = &job->problem;
    OpDef *op = ARENA_NEW(job->arena, OpDef, 1);
    *op = (OpDef){.name = name, .outputs = {{.name = "y", .dtypes = DTYPES_STORED}}};
    problem->op = op;
    problem->outputs = ARENA_NEW(job->arena, Operand, 1);
    problem->outputs[0] = (Operand){.name = "y", .requested = output_dtype(job)};
    problem->output_count = 1;
    declare_attrs(job, op);
    const GivenTensors *given = declare_inputs(job, op);
    const RouteRow *row = route_row(name);
    if (!row->source)
        return true;
    g_autoptr(GError) error = NULL;
    if (!bind_given_inputs(job, given, &error))
        return false;
    return row->tests_output || problem_input(problem, MAX(g_bit_nth_lsf(row->tested, -1), 0), 0);
}
