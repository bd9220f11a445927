/* ConcatD, ConcatV2 and Pack join a list of tensors along an axis, and Split cuts a tensor into one. */
#include "ops/library/join/list.h"
#include "ops/solutions.h"

#include <inttypes.h>

enum { NO_AXIS = -1 };

/* The axis comes from the operator's value-dependent input, if it has one, and else from its first attribute. */
static const Operand *axis_input(const Problem *problem) {
    for (int slot = 0; slot < op_input_slots(problem->op); slot++)
        if (problem->op->inputs[slot].role == ROLE_VALUES)
            return problem_input(problem, slot, 0);
    return NULL;
}

static bool read_axis(const InferContext *context, int rank, int *axis, GError **error) {
    const Problem *problem = context->problem;
    const ListAttrs *attrs = context->attrs;
    const Operand *input = axis_input(problem);
    if (!input)
        return infer_axis(context, dim_constant(attrs->axis), rank, problem->op->attrs[0].name,
                          problem_attr_place(problem, &attrs->axis), axis, error);
    if (input->values->count != 1)
        return invalid_at(error, input->place, "%s holds %d values; it must be one axis", input->name,
                          input->values->count);
    return infer_axis(context, input->values->items[0], rank, input->name, input->place, axis, error);
}

/* For a problem that has passed inference. */
static int known_axis(const Problem *problem, int rank) {
    const Operand *input = axis_input(problem);
    int64_t axis = input ? input->values->items[0].constant : ((const ListAttrs *)problem->attrs)->axis;
    return (int)(axis < 0 ? axis + rank : axis);
}

static bool require_one_rank(const InferContext *context, GError **error) {
    const Operand *first = infer_dynamic_input(context, 0, 0), *part;
    for (int i = 1; (part = infer_dynamic_input(context, 0, i)); i++)
        if (part->shape.rank != first->shape.rank)
            return invalid_at(error, part->place, "%s %s has rank %d, but %s %s has rank %d; they must be equal",
                              part->name, shape_text(context->arena, &part->shape), part->shape.rank, first->name,
                              shape_text(context->arena, &first->shape), first->shape.rank);
    return true;
}

static bool unify_axis(InferContext *context, int axis, Dim *shared, GError **error) {
    const Operand *owner = infer_dynamic_input(context, 0, 0), *part;
    *shared = owner->shape.dims[axis];
    for (int i = 1; (part = infer_dynamic_input(context, 0, i)); i++) {
        if (!infer_unify(context, shared, part->shape.dims[axis]))
            return invalid_at(error, part->place,
                              "%s %s does not fit %s %s: axis %d is %s against %s; they must be equal", part->name,
                              shape_text(context->arena, &part->shape), owner->name,
                              shape_text(context->arena, &owner->shape), axis,
                              dim_text(context->arena, part->shape.dims[axis]), dim_text(context->arena, *shared));
        if (!dim_identical(*shared, owner->shape.dims[axis]))
            owner = part;
    }
    return true;
}

/* The shape that the list's tensors must share, on every axis but `free_axis`. */
static bool unify_parts(InferContext *context, int free_axis, Shape *shared, GError **error) {
    *shared = infer_dynamic_input(context, 0, 0)->shape;
    if (!list_check_count(context, error) || !require_one_rank(context, error))
        return false;
    for (int axis = 0; axis < shared->rank; axis++)
        if (axis != free_axis && !unify_axis(context, axis, &shared->dims[axis], error))
            return false;
    return true;
}

static bool infer_concat(InferContext *context, GError **error) {
    Shape *y = infer_output(context, 0);
    int axis, count = infer_slot_size(context, 0);
    if (!read_axis(context, infer_dynamic_input(context, 0, 0)->shape.rank, &axis, error) ||
        !unify_parts(context, axis, y, error))
        return false;
    Dim *lengths = ARENA_NEW(context->arena, Dim, count);
    for (int i = 0; i < count; i++)
        lengths[i] = infer_dynamic_input(context, 0, i)->shape.dims[axis];
    y->dims[axis] = dim_sum(context->dims, lengths, count);
    return true;
}

static bool infer_pack(InferContext *context, GError **error) {
    const Operand *first = infer_dynamic_input(context, 0, 0);
    Shape *y = infer_output(context, 0);
    int axis;
    if (first->shape.rank == MAX_RANK)
        return invalid_at(error, first->place, "%s has rank %d, and Pack adds an axis; the limit is rank %d",
                          first->name, MAX_RANK, MAX_RANK);
    if (!read_axis(context, first->shape.rank + 1, &axis, error) || !unify_parts(context, NO_AXIS, y, error))
        return false;
    for (int later = y->rank++; later > axis; later--)
        y->dims[later] = y->dims[later - 1];
    y->dims[axis] = dim_constant(infer_slot_size(context, 0));
    return true;
}

static bool infer_split(InferContext *context, GError **error) {
    const ListAttrs *attrs = context->attrs;
    const Operand *x = infer_required_input(context, 1);
    Place count_place = problem_attr_place(context->problem, &attrs->count);
    int axis;
    if (attrs->count < 1 || attrs->count > MAX_DYNAMIC_OPERANDS)
        return invalid_at(error, count_place, "num_split is %" PRId64 "; it must be from 1 to the limit of %d",
                          attrs->count, MAX_DYNAMIC_OPERANDS);
    if (!read_axis(context, x->shape.rank, &axis, error))
        return false;
    Dim length = x->shape.dims[axis], count = dim_constant(attrs->count);
    if (!infer_require(context, dim_modulo(context->dims, length, count), IS_EQUAL, dim_constant(0)))
        return invalid_at(error, count_place, "axis %d of x %s is %s; it must be a multiple of num_split, %" PRId64,
                          axis, shape_text(context->arena, &x->shape), dim_text(context->arena, length), attrs->count);
    Shape part = x->shape;
    part.dims[axis] = dim_floor_divide(context->dims, length, count);
    infer_output_count(context, (int)attrs->count);
    for (int i = 0; i < attrs->count; i++)
        *infer_output(context, i) = part;
    return true;
}

static const GraphNode *with_new_axis(Graph *graph, const GraphNode *x, int axis) {
    if (!x)
        return NULL;
    ViewMap view = view_of_all(x);
    for (int later = view.rank++; later > axis; later--)
        view.axes[later] = view.axes[later - 1];
    view.axes[axis] = (ViewAxis){dim_constant(1), 0, dim_constant(1)};
    return graph_view(graph, x, &view);
}

static bool build_join(Problem *problem, G_GNUC_UNUSED GError **error) {
    Graph *graph = problem_graph(problem);
    int rank = problem->outputs[0].shape.rank, axis = known_axis(problem, rank);
    int count = problem->input_count - (axis_input(problem) != NULL);
    const GraphNode **parts = ARENA_NEW(problem->arena, const GraphNode *, count);
    for (int i = 0; i < count; i++) {
        const GraphNode *x = problem_input_node(problem, i);
        parts[i] = problem->inputs[i].shape.rank < rank ? with_new_axis(graph, x, axis) : x;
    }
    problem->outputs[0].node = graph_concat(graph, parts, count, axis);
    return true;
}

static bool build_split(Problem *problem, G_GNUC_UNUSED GError **error) {
    const GraphNode *x = problem_input_node(problem, 1);
    int axis = known_axis(problem, problem->inputs[1].shape.rank);
    Dim length = problem->outputs[0].shape.dims[axis];
    for (int i = 0; i < problem->output_count; i++)
        problem->outputs[i].node =
            graph_slice(problem_graph(problem), x, axis, dim_constant(i * length.constant), length, dim_constant(1));
    return true;
}

enum { FEW_INPUTS = 32, MANY_INPUTS = 2048, ALIGNED_ROW_BYTES = 32 };

/* Whether DAV_2201's second kernel, ConcatDV2, is sure to take the list. */
static bool rows_are_aligned(const Problem *problem) {
    int rank = problem->outputs[0].shape.rank;
    for (const Operand *x = problem->inputs; x < problem->inputs + problem->input_count; x++) {
        int64_t length;
        if (!dim_is_constant(x->shape.dims[rank - 1], &length) || length % (ALIGNED_ROW_BYTES / dtype_size(x->dtype)))
            return false;
    }
    return known_axis(problem, rank) == 0;
}

static void concat_hazards(const Problem *problem, G_GNUC_UNUSED const Plan *executed, Hazards *hazards) {
    Arch arch = problem->profile->arch;
    int limit = arch == ARCH_3510 || (arch == ARCH_2201 && rows_are_aligned(problem)) ? MANY_INPUTS : FEW_INPUTS;
    if (problem->input_count > limit)
        hazard_add(hazards, "api-refuses-count", "on %s the ConcatD API takes at most %d such inputs, not %d",
                   problem->profile->name, limit, problem->input_count);
}

static const AttrDef concat_attrs[] = {
    {.name = "concat_dim",
     .kind = ATTR_INTEGER,
     .required = true,
     .offset = offsetof(ListAttrs, axis),
     .summary = "the axis to join along"},
    LIST_COUNT_ATTR,
    {0},
};

static const AttrDef concat_v2_attrs[] = {LIST_COUNT_ATTR, {0}};

static const AttrDef pack_attrs[] = {
    {.name = "axis",
     .kind = ATTR_INTEGER,
     .offset = offsetof(ListAttrs, axis),
     .fallback = "0",
     .summary = "where y has the new axis"},
    LIST_COUNT_ATTR,
    {0},
};

static const AttrDef split_attrs[] = {
    {.name = "num_split",
     .kind = ATTR_INTEGER,
     .required = true,
     .offset = offsetof(ListAttrs, count),
     .summary = "how many equal parts"},
    {0},
};

static const OpDef operators[] = {
    {
        .name = "ConcatD",
        .summary = "Joins tensors along an axis",
        .example = "concat_dim=-1",
        .inputs = {{.name = "x", .dtypes = DTYPES_STORED, .kind = SLOT_DYNAMIC}},
        .outputs = {{.name = "y", .dtypes = DTYPES_STORED}},
        .attrs = concat_attrs,
        .attrs_size = sizeof(ListAttrs),
        .infer = infer_concat,
        .resolve_dtypes = list_require_one_dtype,
        .build = build_join,
        .solutions = {&copy_solution.base, GRAPH_REFERENCES},
        .hazards = concat_hazards,
    },
    {
        .name = "ConcatV2",
        .summary = "ConcatD with the axis as an input",
        .example = "concat_dim=-1",
        .inputs = {{.name = "x", .dtypes = DTYPES_STORED, .kind = SLOT_DYNAMIC},
                   {.name = "concat_dim", .dtypes = DTYPES_INTEGER, .role = ROLE_VALUES}},
        .outputs = {{.name = "y", .dtypes = DTYPES_STORED}},
        .attrs = concat_v2_attrs,
        .attrs_size = sizeof(ListAttrs),
        .infer = infer_concat,
        .resolve_dtypes = list_require_one_dtype,
        .build = build_join,
        .solutions = {&copy_solution.base, GRAPH_REFERENCES},
    },
    {
        .name = "Pack",
        .summary = "Stacks tensors along a new axis",
        .inputs = {{.name = "x", .dtypes = DTYPES_STORED, .kind = SLOT_DYNAMIC}},
        .outputs = {{.name = "y", .dtypes = DTYPES_STORED}},
        .attrs = pack_attrs,
        .attrs_size = sizeof(ListAttrs),
        .infer = infer_pack,
        .resolve_dtypes = list_require_one_dtype,
        .build = build_join,
        .solutions = {&copy_solution.base, GRAPH_REFERENCES},
    },
    {
        .name = "Split",
        .summary = "Cuts a tensor into equal parts along an axis",
        .example = "split_dim=-1 num_split=2",
        .inputs = {{.name = "split_dim", .dtypes = DTYPES_INTEGER, .role = ROLE_VALUES},
                   {.name = "x", .dtypes = DTYPES_STORED}},
        .outputs = {{.name = "y", .dtypes = DTYPES_STORED, .kind = SLOT_DYNAMIC}},
        .attrs = split_attrs,
        .attrs_size = sizeof(ListAttrs),
        .infer = infer_split,
        .resolve_dtypes = list_require_one_dtype,
        .build = build_split,
        .solutions = {&copy_solution.base, GRAPH_REFERENCES},
    },
};
REGISTER_OPERATORS(operators);
