/* Traces a built-in's function for one problem. */
#include "ops/definition/built_in.h"

#include "graph/dependence.h"
#include "ops/definition/recipe.h"
#include "ops/definition/traced.h"
#include "ops/graph_op.h"

#include <string.h>

static const BuiltIn *details_of(const Problem *problem) {
    return problem->op->details;
}

static bool share_a_dtype(const InputDef *a, const InputDef *b) {
    return a->role == ROLE_DATA && b->role == ROLE_DATA && a->dtypes == b->dtypes &&
           (a == b || (!a->own_dtype && !b->own_dtype));
}

/* The first input that has to share this one's dtype. */
static const Operand *leader_of(const Problem *problem, const Operand *input) {
    const InputDef *slots = op_inputs(problem->op);
    const Operand *first = problem->inputs;
    while (first < input && !share_a_dtype(&slots[first->slot], &slots[input->slot]))
        first++;
    return first;
}

/* The dtype of the first floats among the inputs, or float32 for a mix of them; DTYPE_NONE if there are none. */
static bool find_float_dtype(const Problem *problem, DType *found, GError **error) {
    const BuiltIn *details = details_of(problem);
    *found = DTYPE_NONE;
    for (const Operand *input = problem->inputs; input < problem->inputs + problem->input_count; input++) {
        if (op_inputs(problem->op)[input->slot].role != ROLE_DATA)
            continue;
        const Operand *first = leader_of(problem, input);
        DTypeSet both = 1U << first->dtype | 1U << input->dtype;
        if (first->dtype == input->dtype)
            *found = !*found && dtype_in(input->dtype, DTYPES_ROUNDED) ? input->dtype : *found;
        else if (!(both & ~details->mixes) && (both & details->mixes_with))
            *found = DTYPE_FLOAT32;
        else
            return fail_at(error, STATUS_UNSUPPORTED, input->place,
                           "%s has no kernel for %s in %s with %s in %s; give them the same dtype", problem->op->name,
                           dtype_name(first->dtype), first->name, dtype_name(input->dtype), input->name);
    }
    return true;
}

static Plain list_of(Arena *arena, int count, Plain **items) {
    *items = ARENA_NEW(arena, Plain, count);
    return (Plain){.kind = PLAIN_LIST, .items = *items, .count = count};
}

static bool is_widened(const Problem *problem, DType dtype) {
    return dtype_in(dtype_traits(dtype)->component, DTYPES_HALF) && !details_of(problem)->keeps_dtypes;
}

/* The node stays wide, so storing it is the one rounding. */
static DType dtype_to_store(const Problem *problem, DType floats, DType computed) {
    if (!is_widened(problem, floats))
        return computed;
    return computed == DTYPE_FLOAT32                      ? dtype_traits(floats)->component
           : computed == dtype_traits(floats)->arithmetic ? floats
                                                          : computed;
}

static Plain number_with_dtype(Arena *arena, const Operand *input) {
    Plain *items, pair = list_of(arena, 2, &items);
    items[0] = (Plain){.kind = dtype_in(input->dtype, DTYPES_FLOAT) ? PLAIN_FLOAT : PLAIN_INT, .number = input->scalar};
    items[1] = (Plain){.kind = PLAIN_STR, .text = dtype_name(input->dtype)};
    return pair;
}

static Plain operand_value(Problem *problem, const Operand *input) {
    if (op_inputs(problem->op)[input->slot].role == ROLE_SCALAR)
        return number_with_dtype(problem->arena, input);
    if (input->values) {
        Plain *items, list = list_of(problem->arena, input->values->count, &items);
        for (int i = 0; i < list.count; i++)
            items[i] = (Plain){.kind = PLAIN_DIM, .dim = input->values->items[i]};
        return input->shape.rank ? list : items[0];
    }
    const GraphNode *node = problem_input_node(problem, (int)(input - problem->inputs));
    if (is_widened(problem, input->dtype))
        node = graph_cast(problem_graph(problem), node, dtype_traits(input->dtype)->arithmetic, CAST_STEP);
    return (Plain){.kind = PLAIN_TENSOR, .node = node};
}

static Plain input_value(Problem *problem, int slot) {
    const Operand *first = problem_input(problem, slot, 0);
    if (!first || op_inputs(problem->op)[slot].kind != SLOT_DYNAMIC)
        return first ? operand_value(problem, first) : (Plain){.kind = PLAIN_NONE};
    int count = 0;
    while (first + count < problem->inputs + problem->input_count && first[count].slot == slot)
        count++;
    Plain *items, list = list_of(problem->arena, count, &items);
    for (int i = 0; i < count; i++)
        items[i] = operand_value(problem, &first[i]);
    return list;
}

static Plain attribute_value(const Problem *problem, int index) {
    const AttrDef *attr = &problem->op->attrs[index];
    const AttrField *field = (const AttrField *)problem->attrs + index;
    if (!attr->fallback && !problem->attr_places[index].file && !attr->required)
        return (Plain){.kind = PLAIN_NONE};
    if (attr->kind == ATTR_INTEGERS || attr->kind == ATTR_REALS) {
        bool whole = attr->kind == ATTR_INTEGERS;
        Plain *items, list = list_of(problem->arena, whole ? field->integers.count : field->reals.count, &items);
        for (int i = 0; i < list.count; i++)
            items[i] = whole ? (Plain){.kind = PLAIN_INT, .number = field->integers.items[i]}
                             : (Plain){.kind = PLAIN_FLOAT, .number = field->reals.items[i]};
        return list;
    }
    static const PlainKind kinds[ATTR_KIND_COUNT] = {
        [ATTR_BOOL] = PLAIN_BOOL,       [ATTR_INTEGER] = PLAIN_INT, [ATTR_REAL] = PLAIN_FLOAT,
        [ATTR_COMPLEX] = PLAIN_COMPLEX, [ATTR_CHOICE] = PLAIN_STR,  [ATTR_DTYPE] = PLAIN_STR,
        [ATTR_TEXT] = PLAIN_STR};
    AttrValue value = attr_value(attr, problem->attrs, true, problem->arena);
    return (Plain){.kind = kinds[attr->kind], .number = value.number, .text = value.items[0]};
}

/* A built-in's message starts with the name of what is at fault, if any one thing is. */
static Place place_of_subject(const Problem *problem, const char *message) {
    g_autofree char *subject = g_strndup(message, strcspn(message, " "));
    for (int i = 0; i < problem->input_count; i++)
        if (g_str_equal(problem->inputs[i].name, subject))
            return problem->inputs[i].place;
    for (int i = 0; i < problem->output_count; i++)
        if (g_str_equal(problem->outputs[i].name, subject))
            return problem->outputs[i].place;
    for (int i = 0; i < op_attr_count(problem->op); i++)
        if (g_str_equal(problem->op->attrs[i].name, subject))
            return problem->attr_places[i];
    return (Place){0};
}

/* `y_dtype` may be DTYPE_NONE. */
static bool trace_outputs(Problem *problem, DType y_dtype, Traced *traced, GError **error) {
    const BuiltIn *details = details_of(problem);
    PlainArgument *arguments = ARENA_NEW(problem->arena, PlainArgument, details->function->parameter_count);
    int count = 0;
    for (int slot = 0, slots = op_input_slots(problem->op); slot < slots; slot++)
        arguments[count++].value = input_value(problem, slot);
    for (int i = 0; i < op_attr_count(problem->op); i++)
        arguments[count++].value = attribute_value(problem, i);
    if (y_dtype)
        arguments[count++].value = (Plain){.kind = PLAIN_STR, .text = dtype_name(y_dtype)};
    for (int i = 0; i < count; i++)
        if (details->function->parameters[i].keyword_only)
            arguments[i].name = details->function->parameters[i].name;
    Graph *graph = problem_graph(problem);
    TraceRequest request = {.function = details->function,
                            .graph = graph,
                            .arguments = arguments,
                            .argument_count = count,
                            .read_input = problem->read_input,
                            .context = problem->reader};
    if (trace_function(&request, traced, error))
        return true;
    error_locate(error, place_of_subject(problem, (*error)->message));
    return false;
}

/* Sets each output's node, from an earlier case's trace where there is one. */
static bool build_outputs(Problem *problem, DType y_dtype, GError **error) {
    const char *key = details_of(problem)->broadcasts ? recipe_key(problem, y_dtype) : NULL;
    const GraphNode *node = key ? recipe_follow(key, problem) : NULL;
    if (node) {
        problem->outputs[0].node = node;
        return true;
    }
    Traced traced;
    if (!trace_outputs(problem, y_dtype, &traced, error))
        return false;
    g_assert(traced.count == problem->output_count);
    for (int i = 0; i < traced.count; i++)
        problem->outputs[i].node = traced.outputs[i].node;
    if (key)
        recipe_keep(key, problem);
    return true;
}

bool built_in_infer(InferContext *context, GError **error) {
    Problem *problem = context->problem;
    if (details_of(problem)->broadcasts)
        return infer_broadcast_inputs(context, infer_output(context, 0), error);
    DType floats;
    Traced traced;
    if (!problem_check_dtypes(problem, error) || !find_float_dtype(problem, &floats, error) ||
        !trace_outputs(problem, DTYPE_NONE, &traced, error))
        return false;
    if (traced.count > MAX_DYNAMIC_OPERANDS)
        return fail(error, STATUS_UNSUPPORTED, "%s gives %d outputs; the limit is %d", problem->op->name, traced.count,
                    MAX_DYNAMIC_OPERANDS);
    infer_output_count(context, traced.count - problem->output_count);
    g_assert(traced.count == problem->output_count);
    for (int i = 0; i < problem->output_count; i++)
        output_take_node(&problem->outputs[i], traced.outputs[i].node);
    return true;
}

bool built_in_resolve_dtypes(Problem *problem, GError **error) {
    const BuiltIn *details = details_of(problem);
    DType floats;
    if (!find_float_dtype(problem, &floats, error) ||
        (details->broadcasts && !build_outputs(problem, DTYPE_NONE, error)))
        return false;
    problem->compute = floats ? dtype_traits(floats)->arithmetic : problem->compute;
    for (Operand *output = problem->outputs; output < problem->outputs + problem->output_count; output++)
        output->kernel_dtype = dtype_to_store(problem, floats, output->node->dtype);
    const Operand *y = &problem->outputs[0];
    if (details->takes_y_dtype && y->requested && y->requested != y->kernel_dtype &&
        !build_outputs(problem, y->requested, error))
        return false;
    for (; y < problem->outputs + problem->output_count; y++)
        if (dtype_in(y->requested, DTYPES_STORED_INTEGER | DTYPES(BOOL)) && dtype_in(y->node->dtype, DTYPES_INEXACT) &&
            graph_rounds(problem->graph, y->node))
            return fail_at(error, STATUS_UNSUPPORTED, y->place,
                           "%s rounds its result, so it cannot write %s as %s; ask for %s", problem->op->name, y->name,
                           dtype_name(y->requested), dtype_name(y->kernel_dtype));
    return true;
}
