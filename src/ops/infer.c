#include "ops/infer.h"

#include "ops/op.h"

const Operand *infer_required_input(const InferContext *context, int slot) {
    return problem_input(context->problem, slot, 0);
}

const Operand *infer_optional_input(const InferContext *context, int slot) {
    return problem_input(context->problem, slot, 0);
}

Shape *infer_output(InferContext *context, int index) {
    Problem *problem = context->problem;
    return index >= 0 && index < problem->output_count ? &problem->outputs[index].shape : NULL;
}

bool infer_equal(InferContext *context G_GNUC_UNUSED, Dim a, Dim b) {
    return a.constant == b.constant;
}

bool infer_broadcastable(InferContext *context G_GNUC_UNUSED, Dim a, Dim b) {
    return a.constant == b.constant || a.constant == 1 || b.constant == 1;
}

static bool broadcast_with(InferContext *context, Shape *result, const Operand *input, GError **error) {
    const Shape *shape = &input->shape;
    Shape joined = shape->rank > result->rank ? *shape : *result;
    for (int back = 1; back <= MIN(shape->rank, result->rank); back++) {
        Dim a = result->dims[result->rank - back], b = shape->dims[shape->rank - back];
        const Operand *first = context->problem->inputs;
        if (!infer_broadcastable(context, a, b))
            return invalid_at(error, input->place,
                              "%s %s does not broadcast with %s%s %s: axis -%d is %s against %s; they must be equal, "
                              "or one of them 1",
                              input->name, shape_text(context->arena, shape), first->name,
                              input - first > 1 ? " and the inputs between," : "", shape_text(context->arena, result),
                              back, dim_text(context->arena, b), dim_text(context->arena, a));
        joined.dims[joined.rank - back] = dim_broadcast(context->dims, a, b);
    }
    *result = joined;
    return true;
}

bool infer_broadcast_inputs(InferContext *context, Shape *result, GError **error) {
    const Problem *problem = context->problem;
    *result = (Shape){0};
    for (int i = 0; i < problem->input_count; i++)
        if (!broadcast_with(context, result, &problem->inputs[i], error))
            return false;
    return true;
}

bool infer_shapes(Problem *problem, GError **error) {
    InferContext context = {problem, problem->attrs, &problem->dims, problem->arena};
    if (!problem->op->infer(&context, error))
        return false;
    for (int i = 0; i < problem->output_count; i++) {
        const Operand *output = &problem->outputs[i];
        int64_t extents[MAX_RANK];
        if (shape_to_extents(&output->shape, extents) && !extents_fit(output->shape.rank, extents))
            return fail(error, STATUS_INVALID, "%s would be %s, whose element count overflows the limit of 63 bits",
                        output->name, shape_text(problem->arena, &output->shape));
    }
    return true;
}
