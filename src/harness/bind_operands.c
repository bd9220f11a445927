#include "harness/bind_operands.h"

#include "core/typed.h"
#include "harness/bind_tensor.h"
#include "ops/op.h"

#include <math.h>

/* Operands are given by name, or listed in the operator's order. */
static bool sort_by_slot(const Node *node, const char *what, const char *const *names, const Node **slots,
                         GError **error) {
    int count = (int)g_strv_length((char **)names);
    if (!node || node->kind != NODE_LIST)
        return node_fields(node, what, names, slots, error);
    if (node->count > count) {
        g_autofree char *list = g_strjoinv(", ", (char **)names);
        return invalid_at(error, node->items[count]->place, "the list has %d %ss; the operator takes only %s",
                          node->count, what, list);
    }
    for (int slot = 0; slot < count; slot++)
        slots[slot] = slot < node->count && node_present(node->items[slot]) ? node->items[slot] : NULL;
    return true;
}

/* A number with no dtype takes the data's dtype where that loses nothing, and otherwise one that holds it as typed. */
static DType dtype_for_bare_scalar(const Node *node, DType data) {
    long double value;
    while (node && (node->kind == NODE_MAP || (node->kind == NODE_LIST && node->count == 1)))
        node = node->kind == NODE_MAP ? node_find(node, "value") : node->items[0];
    if (!node || node->kind != NODE_SCALAR || !text_to_real(node->text, &value))
        return DTYPE_FLOAT32;
    const DType candidates[] = {data, DTYPE_FLOAT64, DTYPE_INT64, DTYPE_UINT64};
    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++)
        if (dtype_in(candidates[i], DTYPES_REAL) && dtype_round(candidates[i], value) == value)
            return candidates[i];
    return DTYPE_FLOAT64;
}

static bool read_scalar(Job *job, int input, GError **error) {
    Operand *operand = &job->problem.inputs[input];
    int64_t extents[MAX_RANK], count = shape_to_extents(&operand->shape, extents);
    for (int axis = 0; count && axis < operand->shape.rank; axis++)
        count *= extents[axis];
    if (count != 1)
        return invalid_at(error, operand->place, "%s has shape %s; it must hold exactly one element", operand->name,
                          shape_text(job->arena, &operand->shape));
    Tensor tensor;
    if (!job_reserve_input(job, input, error) || !job_load_input(job, input, &tensor, error))
        return false;
    operand->scalar = tensor_get(&tensor, 0);
    return true;
}

static bool bind_input(Job *job, int slot, const Node *node, GError **error) {
    Problem *problem = &job->problem;
    const InputDef *def = &problem->op->inputs[slot];
    TensorContext context = {.name = def->name, .default_dtype = DTYPE_FLOAT32, .bare_values = def->role != ROLE_DATA};
    if (def->role == ROLE_DATA && def->kind != SLOT_OPTIONAL) {
        context.shape = job->spec->fields[CASE_SHAPE];
        context.dtype = job->spec->fields[CASE_DTYPE];
    }
    if (def->role == ROLE_SCALAR)
        context.default_dtype = dtype_for_bare_scalar(node, problem->inputs[0].dtype);
    if (!node && !context.shape)
        return fail(error, STATUS_INVALID, "%s needs the input %s; give it under inputs%s", problem->op->name,
                    def->name, def->role == ROLE_DATA ? ", or give the case a shape" : " or attrs");
    Source *source = &job->inputs[problem->input_count].source;
    source->fill = (Fill){.seed = job->result.seed, .stream = (uint64_t)slot};
    if (!bind_tensor(problem, node, &context, source, error))
        return false;
    Operand *operand = &problem->inputs[problem->input_count++];
    *operand = (Operand){
        .name = def->name, .slot = slot, .place = source->place, .shape = source->shape, .dtype = source->dtype};
    if (source->has_view) {
        operand->shape = shape_from_extents(source->view.rank, source->view.shape);
        operand->strides = source->view.strides;
    }
    return def->role != ROLE_SCALAR || read_scalar(job, problem->input_count - 1, error);
}

bool bind_inputs(Job *job, const Node *const *parameters, GError **error) {
    const OpDef *op = job->problem.op;
    const char *names[MAX_INPUT_SLOTS + 1] = {0};
    const Node *nodes[MAX_INPUT_SLOTS];
    for (int slot = 0; slot < op_input_slots(op); slot++)
        names[slot] = op->inputs[slot].name;
    if (!sort_by_slot(job->spec->fields[CASE_INPUTS], "input", names, nodes, error))
        return false;
    job->problem.inputs = ARENA_NEW(job->arena, Operand, MAX_INPUT_SLOTS);
    job->inputs = ARENA_NEW(job->arena, JobInput, MAX_INPUT_SLOTS);
    for (int slot = 0; names[slot]; slot++) {
        if (nodes[slot] && parameters[slot])
            return invalid_at(error, parameters[slot]->place, "%s is given under both inputs and attrs; keep one",
                              names[slot]);
        const Node *node = nodes[slot] ? nodes[slot] : parameters[slot];
        if ((node || op->inputs[slot].kind != SLOT_OPTIONAL) && !bind_input(job, slot, node, error))
            return false;
    }
    return true;
}

static bool bind_output(const Node *node, Operand *output, GError **error) {
    static const char *const keys[] = {"dtype", NULL};
    const Node *dtype;
    if (!node)
        return true;
    if (node->kind != NODE_MAP)
        return node_refuse(node, output->name, "a mapping, such as {dtype: float32}", error);
    output->place = node->place;
    return node_fields(node, "output key", keys, &dtype, error) &&
           (!dtype || node_to_dtype(dtype, "dtype", &output->requested, error));
}

bool bind_outputs(Job *job, GError **error) {
    Problem *problem = &job->problem;
    const char *names[MAX_OUTPUT_SLOTS + 1] = {0};
    const Node *nodes[MAX_OUTPUT_SLOTS] = {0};
    problem->output_count = op_output_slots(problem->op);
    problem->outputs = ARENA_NEW(job->arena, Operand, problem->output_count);
    for (int slot = 0; slot < problem->output_count; slot++) {
        names[slot] = problem->op->outputs[slot].name;
        problem->outputs[slot] = (Operand){.name = names[slot], .slot = slot, .place = problem->place};
    }
    if (!sort_by_slot(job->spec->fields[CASE_OUTPUTS], "output", names, nodes, error))
        return false;
    for (int i = 0; i < problem->output_count; i++)
        if (!bind_output(nodes[i], &problem->outputs[i], error))
            return false;
    return true;
}
