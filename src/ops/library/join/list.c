#include "ops/library/join/list.h"

#include <inttypes.h>

bool list_check_count(const InferContext *context, GError **error) {
    const ListAttrs *attrs = context->attrs;
    int count = infer_slot_size(context, 0);
    if (problem_attr_given(context->problem, &attrs->count) && attrs->count != count)
        return invalid_at(error, problem_attr_place(context->problem, &attrs->count),
                          "N is %" PRId64 ", but the length of x is %d; make them equal, or leave N out", attrs->count,
                          count);
    return true;
}

bool list_require_one_dtype(Problem *problem, GError **error) {
    const Operand *first = problem_data_input(problem);
    const char *op = problem->op->name, *dtype = dtype_name(first->dtype);
    for (const Operand *input = first; input < problem->inputs + problem->input_count; input++)
        if (input->slot == first->slot && input->dtype != first->dtype)
            return fail_at(error, STATUS_UNSUPPORTED, input->place, "%s is %s, but %s is %s; give %s one dtype",
                           input->name, dtype_name(input->dtype), first->name, dtype, op);
    for (const Operand *output = problem->outputs; output < problem->outputs + problem->output_count; output++)
        if (output->requested && output->requested != first->dtype)
            return fail_at(error, STATUS_UNSUPPORTED, output->place, "%s cannot write %s as %s; it keeps the %s of %s",
                           op, output->name, dtype_name(output->requested), dtype, first->name);
    return true;
}
