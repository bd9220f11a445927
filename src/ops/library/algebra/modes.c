#include "ops/library/algebra/modes.h"

#include "ops/op.h"

int mode_axis(const Modes *modes, const char *label) {
    for (int axis = 0; axis < modes->count; axis++)
        if (modes->labels[axis] == label)
            return axis;
    return -1;
}

static Place place_of(const Problem *problem, Labelled tensor) {
    return problem_attr_place(problem, tensor.modes);
}

static bool check_rank(const Problem *problem, Labelled input, GError **error) {
    const Operand *operand = input.operand;
    if (input.modes->count == operand->shape.rank)
        return true;
    const char *shape = shape_text(problem->arena, &operand->shape);
    if (!problem_attr_given(problem, input.modes))
        return invalid_at(error, problem->place, "%s is missing; give it a label for each dimension of %s %s",
                          input.attribute, operand->name, shape);
    return invalid_at(error, place_of(problem, input),
                      "%s has %d label%s, but %s %s has rank %d; give one label for each dimension", input.attribute,
                      input.modes->count, input.modes->count == 1 ? "" : "s", operand->name, shape,
                      operand->shape.rank);
}

static bool check_distinct(const Problem *problem, Labelled tensor, GError **error) {
    for (int axis = 0; axis < tensor.modes->count; axis++) {
        const char *label = tensor.modes->labels[axis];
        int first = mode_axis(tensor.modes, label);
        if (first != axis)
            return invalid_at(error, place_of(problem, tensor),
                              "%s gives the label '%s' to axes %d and %d of %s; use a label once within a tensor",
                              tensor.attribute, label, first, axis, tensor.operand->name);
    }
    return true;
}

/* The first of the inputs that has this label, or NULL. */
static const Labelled *find_holder(const Labelled *inputs, int count, const char *label) {
    for (int i = 0; i < count; i++)
        if (mode_axis(inputs[i].modes, label) >= 0)
            return &inputs[i];
    return NULL;
}

static Dim extent_of(const Labelled *input, const char *label) {
    return input->operand->shape.dims[mode_axis(input->modes, label)];
}

/* Holds inputs[index] against those before it. */
static bool check_extents(InferContext *context, const Labelled *inputs, int index, GError **error) {
    const Labelled *input = &inputs[index];
    for (int axis = 0; axis < input->modes->count; axis++) {
        const char *label = input->modes->labels[axis];
        const Labelled *earlier = find_holder(inputs, index, label);
        if (earlier && !infer_require(context, extent_of(earlier, label), IS_EQUAL, extent_of(input, label)))
            return invalid_at(error, place_of(context->problem, *input),
                              "mode '%s' has extent %s in %s but %s in %s; a label has one extent everywhere, so to "
                              "broadcast a tensor, leave that mode out of it",
                              label, dim_text(context->arena, extent_of(earlier, label)), earlier->operand->name,
                              dim_text(context->arena, extent_of(input, label)), input->operand->name);
    }
    return true;
}

bool modes_infer(InferContext *context, const Labelled *inputs, int count, Labelled output, GError **error) {
    const Problem *problem = context->problem;
    for (int i = 0; i < count; i++)
        if (!check_rank(problem, inputs[i], error) || !check_distinct(problem, inputs[i], error) ||
            !check_extents(context, inputs, i, error))
            return false;
    if (!problem_attr_given(problem, output.modes) && output.modes != inputs[count - 1].modes)
        return invalid_at(error, problem->place,
                          "%s is missing; list the modes of %s in order, or give \"\" for rank 0", output.attribute,
                          output.operand->name);
    if (!check_distinct(problem, output, error))
        return false;
    Shape *shape = infer_output(context, 0);
    shape->rank = output.modes->count;
    for (int axis = 0; axis < shape->rank; axis++) {
        const char *label = output.modes->labels[axis];
        const Labelled *holder = find_holder(inputs, count, label);
        if (!holder)
            return invalid_at(error, place_of(problem, output),
                              "mode '%s' of %s is in no input, so it has no extent; remove it from %s", label,
                              output.operand->name, output.attribute);
        shape->dims[axis] = extent_of(holder, label);
        while ((holder = find_holder(holder + 1, (int)(inputs + count - holder) - 1, label)))
            infer_unify(context, &shape->dims[axis], extent_of(holder, label));
    }
    return true;
}

bool modes_require_kept(const Problem *problem, const Labelled *inputs, int count, Labelled output, GError **error) {
    for (const Labelled *input = inputs; input < inputs + count; input++) {
        for (int axis = 0; axis < input->modes->count; axis++) {
            const char *label = input->modes->labels[axis];
            if (mode_axis(output.modes, label) < 0)
                return invalid_at(error, place_of(problem, *input),
                                  "mode '%s' of %s is not a mode of %s, and %s sums over nothing; give a modeD that "
                                  "lists it",
                                  label, input->operand->name, output.operand->name, problem->op->name);
        }
    }
    return true;
}

ModeSpace mode_space_of(const Modes *modes) {
    ModeSpace space = {0};
    mode_space_add(&space, modes, NULL);
    return space;
}

AxisSet mode_space_add(ModeSpace *space, const Modes *modes, const Modes *filter) {
    AxisSet added = 0;
    for (const char *const *label = modes->labels; label < modes->labels + modes->count; label++) {
        bool wanted = !filter || mode_axis(filter, *label) >= 0;
        for (int axis = 0; axis < space->count; axis++)
            wanted &= space->labels[axis] != *label;
        if (wanted) {
            added |= 1U << space->count;
            space->labels[space->count++] = *label;
        }
    }
    return added;
}

const GraphNode *modes_align(Graph *graph, const GraphNode *x, const Modes *modes, const ModeSpace *space) {
    if (!x)
        return NULL;
    ViewMap view = {.rank = space->count};
    Dim one = dim_constant(1);
    for (int axis = 0; axis < space->count; axis++) {
        int own = mode_axis(modes, space->labels[axis]);
        view.axes[axis] = own < 0 ? (ViewAxis){one, 0, one} : (ViewAxis){x->dims[own], 1U << own, one};
    }
    return graph_view(graph, x, &view);
}
