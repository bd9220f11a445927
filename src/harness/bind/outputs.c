#include "harness/bind/outputs.h"

#include "core/typed.h"
#include "ops/op.h"

static bool bind_output(const Node *node, Operand *output, GError **error) {
    static const char *const keys[] = {"dtype", NULL};
    const Node *dtype;
    if (node->kind != NODE_MAP)
        return node_refuse(node, output->name, "a mapping, such as {dtype: float32}", error);
    output->place = node->place;
    return node_fields(node, "output key", keys, &dtype, error) &&
           (!dtype || node_to_dtype(dtype, "dtype", &output->requested, error));
}

bool bind_outputs(Job *job, GError **error) {
    Problem *problem = &job->problem;
    const char **names = ARENA_NEW(job->arena, const char *, problem->output_count + 1);
    const Node **nodes = ARENA_NEW(job->arena, const Node *, problem->output_count);
    for (int i = 0; i < problem->output_count; i++)
        names[i] = problem->outputs[i].name;
    if (!node_fields_or_list(job->fields[CASE_OUTPUTS], "output", names, nodes, error))
        return false;
    for (int i = 0; i < problem->output_count; i++)
        if (nodes[i] && !bind_output(nodes[i], &problem->outputs[i], error))
            return false;
    return true;
}
