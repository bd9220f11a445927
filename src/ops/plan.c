#include "ops/plan.h"

#include "core/names.h"
#include "ops/op.h"

static Tensor *tensors_for(Arena *arena, const Operand *operands, int count) {
    Tensor *tensors = ARENA_NEW(arena, Tensor, count);
    for (int i = 0; i < count; i++) {
        int64_t extents[MAX_RANK];
        shape_to_extents(&operands[i].shape, extents);
        tensors[i] = tensor_row_major(operands[i].dtype, operands[i].shape.rank, extents);
    }
    return tensors;
}

/* Why a solution cannot compute the plan, or NULL. */
static const char *objection(const Solution *solution, const Plan *plan) {
    if (solution->dtypes && !dtype_in(problem_data_input(plan->problem)->dtype, solution->dtypes))
        return arena_printf(plan->arena, "it takes only %s", dtype_set_text(plan->arena, solution->dtypes));
    if (solution->rank && solution->rank != plan->outputs[0].rank)
        return arena_printf(plan->arena, "it is for outputs of rank %d, not %d", solution->rank, plan->outputs[0].rank);
    return solution->declines ? solution->declines(plan) : NULL;
}

static const Solution *first_suitable(const Plan *plan, int rank) {
    const OpDef *op = plan->problem->op;
    for (int i = 0; i < op_solution_count(op); i++) {
        const Solution *solution = op->solutions[i];
        if (solution->rank == rank && !objection(solution, plan) &&
            (!solution->worthwhile || solution->worthwhile(plan)))
            return solution;
    }
    return NULL;
}

static bool select_best(Plan *plan, GError **error) {
    plan->solution = first_suitable(plan, plan->outputs[0].rank);
    if (!plan->solution)
        plan->solution = first_suitable(plan, 0);
    return plan->solution ||
           fail(error, STATUS_UNSUPPORTED, "no solution of %s takes this case", plan->problem->op->name);
}

static bool select_named(Plan *plan, const char *name, GError **error) {
    const OpDef *op = plan->problem->op;
    const char *names[MAX_SOLUTIONS + 1] = {0};
    for (int i = 0; i < op_solution_count(op); i++)
        names[i] = op->solutions[i]->name;
    int index = name_index(name, names);
    if (index < 0)
        return fail(error, STATUS_UNSUPPORTED, "%s has no solution '%s'; use one of %s", op->name, name,
                    (char *)arena_adopt(plan->arena, g_strjoinv(", ", (char **)names)));
    plan->solution = op->solutions[index];
    const char *reason = objection(plan->solution, plan);
    return !reason || fail(error, STATUS_UNSUPPORTED,
                           "solution '%s' does not apply: %s; drop --solution, or use another", names[index], reason);
}

Plan *plan_create(const Problem *problem, const PlanOptions *options, GError **error) {
    Plan *plan = ARENA_NEW(problem->arena, Plan, 1);
    *plan = (Plan){
        .problem = problem,
        .attrs = problem->attrs,
        .arena = problem->arena,
        .isa = options->isa,
        .threads = options->threads,
        .inputs = tensors_for(problem->arena, problem->inputs, problem->input_count),
        .outputs = tensors_for(problem->arena, problem->outputs, problem->output_count),
    };
    if (!(options->solution ? select_named(plan, options->solution, error) : select_best(plan, error)))
        return NULL;
    return !plan->solution->prepare || plan->solution->prepare(plan, error) ? plan : NULL;
}

size_t plan_reserve(Plan *plan, size_t bytes) {
    size_t offset = plan->workspace_bytes;
    plan->workspace_bytes = size_add(offset, size_add(bytes, -bytes % WORKSPACE_ALIGNMENT));
    return offset;
}

bool plan_execute(const Plan *plan, GError **error) {
    return plan->solution->execute(plan, error);
}

double plan_bytes(const Plan *plan) {
    double bytes = 0;
    for (int i = 0; i < plan->problem->input_count; i++)
        bytes += (double)tensor_bytes(&plan->inputs[i]);
    for (int i = 0; i < plan->problem->output_count; i++)
        bytes += (double)tensor_bytes(&plan->outputs[i]);
    return bytes;
}

double plan_flops(const Plan *plan) {
    return plan->problem->op->flops ? plan->problem->op->flops(plan) : 0;
}
