/* The nodes that the reductions share. */
#include "ops/library/reductions/family.h"

#include "kernels/reduce/reduce.h"

int64_t reduction_count(const Problem *problem) {
    const Shape *x = &problem->inputs[0].shape;
    AxisSet axes = reduction_known_axes(problem);
    int64_t count = 1;
    for (int axis = 0; axis < x->rank; axis++)
        count *= axes >> axis & 1U ? x->dims[axis].constant : 1;
    return count;
}

Reducing reducing_start(Problem *problem) {
    return (Reducing){problem, problem_graph(problem), problem_input_node(problem, 0), reduction_known_axes(problem),
                      reduction_count(problem)};
}

const GraphNode *reducing_fold(const Reducing *self, const GraphNode *terms, Primitive combine) {
    if (self->count > 0 || !terms)
        return graph_reduce(self->graph, terms, combine, self->axes);
    Shape shape = self->problem->inputs[0].shape;
    for (int axis = 0; axis < shape.rank; axis++)
        if (self->axes >> axis & 1U)
            shape.dims[axis] = dim_constant(1);
    const GraphNode *identity = graph_constant(self->graph, terms->dtype, reduce_identity(combine, terms->dtype));
    return graph_broadcast(self->graph, identity, shape.rank, shape.dims);
}

const GraphNode *reducing_sum(const Reducing *self, const GraphNode *terms) {
    return graph_sum_within(self->graph, terms, self->axes, self->problem->compute);
}

const GraphNode *reducing_mean(const Reducing *self, const GraphNode *terms) {
    const GraphNode *sum = reducing_sum(self, terms);
    return sum ? graph_binary(self->graph, PRIMITIVE_DIV, sum, node_number(self->graph, sum->dtype, self->count))
               : NULL;
}

bool reducing_finish(const Reducing *self, int output, const GraphNode *result) {
    const ReductionAttrs *attrs = self->problem->attrs;
    self->problem->outputs[output].node = attrs->keep_dims ? result : graph_squeeze(self->graph, result, self->axes);
    return true;
}
