/* Turns a reduction's formulas into a problem for the reduce engine. */
#include "ops/reductions/family.h"

#include <string.h>

Formula *passes_formula(const Passes *passes, DType compute) {
    Formula *formula = formula_new(passes->plan->arena, compute);
    formula->result = formula_input(formula, 0);
    return formula;
}

Formula *passes_epilogue(const Passes *passes, DType compute) {
    Formula *formula = formula_new(passes->plan->arena, compute);
    formula->result = formula_input(formula, passes->loops.input_count);
    return formula;
}

void passes_then(Formula *formula, Primitive primitive, const Term *operand) {
    formula->result = formula_apply(formula, primitive, (const Term *[]){formula->result, operand});
}

static int add_pass(Passes *passes, ReducePass pass, int target) {
    pass.output.dtype = target == REDUCE_TEMPORARY ? pass.epilogue->compute : passes->plan->outputs[target].dtype;
    passes->problem.targets[passes->problem.count] = target;
    passes->problem.passes[passes->problem.count++] = pass;
    passes->loops.inputs[pass.input_count] = pass.output;
    return passes->loops.input_count++;
}

int passes_reduce(Passes *passes, const Formula *prologue, Primitive combine, const Formula *epilogue, int target) {
    ReducePass pass = passes->loops;
    pass.prologue = prologue;
    pass.combine = combine;
    pass.epilogue = epilogue;
    return add_pass(passes, pass, target);
}

int passes_map(Passes *passes, const Formula *formula, int target) {
    ReducePass pass = passes->loops;
    for (int axis = 0; axis < pass.rank; axis++)
        if (pass.reduced[axis])
            pass.extents[axis] = 1;
    pass.prologue = formula;
    pass.combine = PRIMITIVE_ADD;
    pass.epilogue = passes_epilogue(passes, formula->compute);
    return add_pass(passes, pass, target);
}

static Passes passes_new(const Plan *plan) {
    const Problem *problem = plan->problem;
    AxisSet axes = reduction_known_axes(problem);
    const Tensor *x = &plan->inputs[0];
    Passes passes = {.plan = plan, .loops = {.rank = x->rank, .input_count = problem->input_count}, .count = 1};
    ReducePass *loops = &passes.loops;
    loops->inputs = ARENA_NEW(plan->arena, MapOperand, problem->input_count + REDUCE_MAX_PASSES);
    loops->inputs[0].dtype = x->dtype;
    memcpy(loops->inputs[0].strides, x->strides, sizeof x->strides);
    int64_t results = 1;
    for (int axis = x->rank - 1; axis >= 0; axis--) {
        loops->extents[axis] = x->shape[axis];
        loops->reduced[axis] = axes >> axis & 1U;
        loops->output.strides[axis] = loops->reduced[axis] ? 0 : results;
        *(loops->reduced[axis] ? &passes.count : &results) *= x->shape[axis];
    }
    reduction_def(problem)->write(&passes);
    return passes;
}

double reduction_flops(const Plan *plan) {
    ReduceProblem problem = passes_new(plan).problem;
    double flops = 0;
    for (const ReducePass *pass = problem.passes; pass < problem.passes + problem.count; pass++) {
        double terms = 1;
        for (int axis = 0; axis < pass->rank; axis++)
            terms *= (double)pass->extents[axis];
        flops += (formula_operations(pass->prologue) + 1) * terms +
                 formula_operations(pass->epilogue) * (double)tensor_count(&plan->outputs[0]);
    }
    return flops;
}

static ReduceProblem passes_problem(const Plan *plan) {
    return passes_new(plan).problem;
}

const ReduceSolution reduction_solution =
    REDUCE_SOLUTION(passes_problem, "passes of vector loops over tiles, combined pairwise");
const ReduceSolution reduction_reference =
    REDUCE_REFERENCE(passes_problem, "the same passes, one term at a time, in long double");
