/* AddN: the sum of a list of tensors that broadcast. */
#include "ops/join/list.h"
#include "ops/old/map_solutions.h"

static bool infer_sum(InferContext *context, GError **error) {
    return list_check_count(context, error) && infer_broadcast_inputs(context, infer_output(context, 0), error);
}

/* Partial sums are kept wider than the result, which is then rounded once. A single addition has none. */
static DType sum_dtype(DType dtype, int count) {
    if (dtype == DTYPE_BOOL)
        return DTYPE_UINT8;
    if (count > 2 && dtype_traits(dtype)->component == DTYPE_FLOAT32)
        return dtype == DTYPE_FLOAT32 ? DTYPE_FLOAT64 : DTYPE_COMPLEX128;
    return dtype_traits(dtype)->arithmetic;
}

static bool resolve_dtypes(Problem *problem, GError **error) {
    problem->compute = sum_dtype(problem->inputs[0].dtype, problem->input_count);
    return list_require_one_dtype(problem, error);
}

static const Term *pairwise(Formula *formula, Primitive add, int first, int count) {
    if (count == 1)
        return formula_input(formula, first);
    int half = (count + 1) / 2;
    const Term *left = pairwise(formula, add, first, half);
    return formula_binary(formula, add, left, pairwise(formula, add, first + half, count - half));
}

static MapProblem map_problem(const Plan *plan) {
    int count = plan->problem->input_count;
    Tensor *views = ARENA_NEW(plan->arena, Tensor, count);
    for (int i = 0; i < count; i++)
        views[i] = broadcast_view(&plan->inputs[i], &plan->outputs[0]);
    Formula *formula = formula_new(plan->arena, plan->problem->compute);
    formula->result = pairwise(formula, views[0].dtype == DTYPE_BOOL ? PRIMITIVE_MAX : PRIMITIVE_ADD, 0, count);
    return (MapProblem){formula, views};
}

static double flops(const Plan *plan) {
    return (double)tensor_count(&plan->outputs[0]) * (plan->problem->input_count - 1);
}

static const MapSolution map = MAP_SOLUTION(map_problem, "Adds the inputs pairwise, a block at a time, in one pass");
static const MapSolution reference = MAP_REFERENCE(map_problem, "One element at a time, in long double");

static const AttrDef attrs[] = {LIST_COUNT_ATTR, {0}};

static const OpDef operators[] = {
    {
        .name = "AddN",
        .summary = "The sum of a list of tensors",
        .inputs = {{.name = "x", .dtypes = DTYPES_ALL, .kind = SLOT_DYNAMIC}},
        .outputs = {{.name = "y", .dtypes = DTYPES_ALL}},
        .attrs = attrs,
        .attrs_size = sizeof(ListAttrs),
        .infer = infer_sum,
        .resolve_dtypes = resolve_dtypes,
        .solutions = {&map.base, &reference.base},
        .flops = flops,
    },
};
REGISTER_OPERATORS(operators);
