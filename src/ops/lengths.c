#include "ops/lengths.h"

#include "graph/kinds/call.h"

void lengths_find(Problem *problem) {
    for (Operand *output = problem->outputs; output < problem->outputs + problem->output_count; output++) {
        if (output->node && node_calls(output->node, ROUTINE_SELECTION)) {
            output->length = output->node->arguments[1];
            output->node = output->node->arguments[0];
        }
    }
}

bool problem_has_lengths(const Problem *problem) {
    for (int i = 0; i < problem->output_count; i++)
        if (problem->outputs[i].length)
            return true;
    return false;
}

static Problem *copy_with_own_outputs(const Problem *problem) {
    Problem *copy = arena_copy(problem->arena, problem, sizeof *problem);
    copy->outputs = arena_copy(problem->arena, problem->outputs, (size_t)problem->output_count * sizeof(Operand));
    return copy;
}

const Problem *problem_of_lengths(const Problem *problem) {
    Problem *copy = copy_with_own_outputs(problem);
    for (Operand *output = copy->outputs; output < copy->outputs + copy->output_count; output++)
        *output = (Operand){.name = output->name,
                            .dtype = DTYPE_INT64,
                            .node = output->length ? output->length : graph_constant(copy->graph, DTYPE_INT64, 0)};
    return copy;
}

const Problem *problem_with_lengths(const Problem *problem, const int64_t *lengths, GError **error) {
    Problem *copy = copy_with_own_outputs(problem);
    for (int i = 0; i < copy->output_count; i++) {
        Operand *output = &copy->outputs[i];
        if (!output->length)
            continue;
        output->length = NULL;
        output->shape.dims[0] = dim_constant(lengths[i]);
        output->node =
            graph_slice(copy->graph, output->node, 0, dim_constant(0), output->shape.dims[0], dim_constant(1));
    }
    return graph_is_sound(copy->graph, error) ? copy : NULL;
}
