#include "ops/problem.h"

#include "ops/graph_op.h"
#include "ops/op.h"
#include "ops/route.h"

const Operand *problem_input(const Problem *problem, int slot, int index) {
    int first = 0;
    while (first < problem->input_count && problem->inputs[first].slot < slot)
        first++;
    bool exists = index >= 0 && index < problem->input_count - first && problem->inputs[first + index].slot == slot;
    return exists ? &problem->inputs[first + index] : NULL;
}

const Operand *problem_data_input(const Problem *problem) {
    static const Operand stand_in = {.name = "", .dtype = DTYPE_FLOAT32};
    for (int i = 0; i < problem->input_count; i++)
        if (op_inputs(problem->op)[problem->inputs[i].slot].role == ROLE_DATA)
            return &problem->inputs[i];
    return problem->input_count ? problem->inputs : &stand_in;
}

static Place given_place(const Problem *problem, const void *field) {
    size_t offset = (size_t)((const char *)field - (const char *)problem->attrs);
    for (int i = 0; i < op_attr_count(problem->op); i++)
        if (problem->op->attrs[i].offset == offset && problem->attr_places[i].file)
            return problem->attr_places[i];
    return (Place){0};
}

bool problem_attr_given(const Problem *problem, const void *field) {
    return given_place(problem, field).file != NULL;
}

Place problem_attr_place(const Problem *problem, const void *field) {
    Place place = given_place(problem, field);
    return place.file ? place : problem->place;
}

const AttrValue *problem_attr_values(const Problem *problem) {
    AttrValue *values = ARENA_NEW(problem->arena, AttrValue, op_attr_count(problem->op));
    for (int i = 0; i < op_attr_count(problem->op); i++)
        values[i] =
            attr_value(&problem->op->attrs[i], problem->attrs, problem->attr_places[i].file != NULL, problem->arena);
    return values;
}

bool problem_check_dtypes(const Problem *problem, GError **error) {
    for (int i = 0; i < problem->input_count; i++) {
        const Operand *input = &problem->inputs[i];
        DTypeSet allowed = op_inputs(problem->op)[input->slot].dtypes;
        if (!dtype_in(input->dtype, allowed))
            return fail_at(error, STATUS_UNSUPPORTED, input->place, "%s has no kernel for %s in %s; use one of %s",
                           problem->op->name, dtype_name(input->dtype), input->name,
                           dtype_set_text(problem->arena, allowed));
    }
    return true;
}

static bool grant_request(const Problem *problem, Operand *output, GError **error) {
    DTypeSet allowed = op_outputs(problem->op)[output->slot].dtypes;
    output->dtype = output->requested ? output->requested : output->kernel_dtype;
    if (dtype_in(output->kernel_dtype, DTYPES_STORED_COMPLEX) && !dtype_in(output->dtype, DTYPES_STORED_COMPLEX))
        return invalid_at(error, output->place, "%s is complex, and %s would drop its imaginary part; ask for %s",
                          output->name, dtype_name(output->dtype), dtype_name(output->kernel_dtype));
    if (output->requested && !dtype_in(output->requested, allowed))
        return fail_at(error, STATUS_UNSUPPORTED, output->place, "%s cannot write %s as %s; use one of %s",
                       problem->op->name, output->name, dtype_name(output->requested),
                       dtype_set_text(problem->arena, allowed));
    return true;
}

bool problem_resolve_dtypes(Problem *problem, GError **error) {
    DType data = problem_data_input(problem)->dtype;
    problem->compute = dtype_traits(data)->arithmetic;
    for (int i = 0; i < problem->output_count; i++)
        problem->outputs[i].kernel_dtype = data;
    if (problem->op->resolve_dtypes && !problem->op->resolve_dtypes(problem, error))
        return false;
    for (int i = 0; i < problem->output_count; i++)
        if (!grant_request(problem, &problem->outputs[i], error))
            return false;
    route_limit_output(problem);
    return graph_op_build(problem, error);
}
