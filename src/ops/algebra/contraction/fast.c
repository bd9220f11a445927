/* The fast solutions. All first sum out the modes that only one factor has, and leave the rest to the engine. */
#include "kernels/product/contraction.h"
#include "kernels/reduce/reduce.h"
#include "ops/algebra/contraction/solutions.h"
#include "ops/algebra/contraction/space.h"

enum { INPUT_COUNT = INPUT_C + 1 };

typedef struct {
    const Reducer *reducer; /* NULL if the factor has no modes of its own */
    Array terms;
    size_t scratch_offset;
} OwnSum;

typedef struct {
    Space space;
    OwnSum own_sums[CONTRACTION_FACTORS];
    const Contractor *contractor;
    size_t scratch_offset;
} State;

static const Formula *factor_formula(const Plan *plan, const Factor *factor) {
    Formula *formula = formula_new(plan->arena, plan->problem->compute);
    formula->result = factor_term(formula, factor, 0);
    return formula;
}

static const Formula *epilogue_of(const Plan *plan, const Space *space) {
    Formula *formula = formula_new(plan->arena, plan->problem->compute);
    formula->result = space->sums ? formula_scaled(formula, space->alpha, formula_input(formula, INPUT_COUNT))
                                  : formula_constant(formula, 0);
    if (space->reads_c)
        formula->result = formula_binary(formula, PRIMITIVE_ADD, formula->result,
                                         algebra_input_term(formula, plan->problem, INPUT_C));
    return formula;
}

static MapOperand operand_along(const Array *array, Order order) {
    MapOperand operand = {.dtype = array->dtype};
    for (int axis = 0; axis < order.count; axis++)
        operand.strides[axis] = array->strides[order.modes[axis]];
    return operand;
}

static OwnSum sum_own_modes(Plan *plan, const Space *space, Factor *factor) {
    const Array terms = factor->array;
    ModeSet kept = terms.modes & (space->depth | space->d.modes);
    if (!space->sums || kept == terms.modes)
        return (OwnSum){0};
    Array sums = array_reserve(plan, space, plan->problem->compute, order_in(&terms, kept));
    Order order = order_in(&terms, terms.modes);
    Formula *copy = formula_new(plan->arena, sums.dtype);
    copy->result = formula_input(copy, 1);
    ReducePass pass = {.rank = order.count,
                       .output = operand_along(&sums, order),
                       .inputs = (MapOperand[]){operand_along(&terms, order)},
                       .input_count = 1,
                       .prologue = factor_formula(plan, factor),
                       .combine = PRIMITIVE_ADD,
                       .epilogue = copy};
    for (int axis = 0; axis < order.count; axis++) {
        pass.extents[axis] = space->extents[order.modes[axis]];
        pass.reduced[axis] = !(kept >> order.modes[axis] & 1U);
    }
    *factor = (Factor){sums, PRIMITIVE_IDENTITY};
    const Reducer *reducer = reducer_new(&pass, plan->isa, plan->threads);
    return (OwnSum){reducer, terms, plan_reserve(plan, reducer_scratch_bytes(reducer))};
}

static ContractionPass pass_of(const Plan *plan, const Space *space, ProductMethod method) {
    Order order = order_in(&space->d, space->d.modes | space->depth);
    MapOperand inputs[INPUT_COUNT] = {operand_along(&space->a.array, order), operand_along(&space->b.array, order),
                                      operand_along(&space->c, order)};
    ContractionPass pass = {.rank = order.count,
                            .output = operand_along(&space->d, order),
                            .inputs = arena_copy(plan->arena, inputs, sizeof inputs),
                            .input_count = INPUT_COUNT,
                            .left = factor_formula(plan, &space->a),
                            .right = factor_formula(plan, &space->b),
                            .epilogue = epilogue_of(plan, space),
                            .method = method};
    for (int axis = 0; axis < order.count; axis++) {
        pass.extents[axis] = space->extents[order.modes[axis]];
        pass.summed[axis] = space->depth >> order.modes[axis] & 1U;
    }
    return pass;
}

static bool prepare(Plan *plan, ProductMethod method, GError **error) {
    State *state = plan->state = ARENA_NEW(plan->arena, State, 1);
    state->space = space_of(plan);
    state->own_sums[INPUT_A] = sum_own_modes(plan, &state->space, &state->space.a);
    state->own_sums[INPUT_B] = sum_own_modes(plan, &state->space, &state->space.b);
    ContractionPass pass = pass_of(plan, &state->space, method);
    state->contractor = contractor_new(&pass, plan->isa, plan->threads, error);
    if (state->contractor)
        state->scratch_offset = plan_reserve(plan, contractor_scratch_bytes(state->contractor));
    return state->contractor != NULL;
}

static bool execute(const Plan *plan, G_GNUC_UNUSED GError **error) {
    const State *state = plan->state;
    const Space *space = &state->space;
    void *inputs[INPUT_COUNT] = {array_data(plan, &space->a.array), array_data(plan, &space->b.array),
                                 array_data(plan, &space->c)};
    for (int i = 0; i < CONTRACTION_FACTORS; i++) {
        const OwnSum *sum = &state->own_sums[i];
        if (sum->reducer)
            reducer_run(sum->reducer, inputs[i], (const void *[]){array_data(plan, &sum->terms)},
                        plan_workspace(plan, sum->scratch_offset));
    }
    contractor_run(state->contractor, plan->outputs->data, (const void *const *)inputs,
                   plan_workspace(plan, state->scratch_offset));
    return true;
}

static bool prepare_blocks(Plan *plan, GError **error) {
    return prepare(plan, PRODUCT_BLOCKS, error);
}

static bool prepare_gemm(Plan *plan, GError **error) {
    return prepare(plan, PRODUCT_GEMM, error);
}

static bool prepare_direct(Plan *plan, GError **error) {
    return prepare(plan, PRODUCT_DIRECT, error);
}

static ProductMethod best_method(const Plan *plan) {
    Space space = space_of(plan);
    ContractionPass pass = pass_of(plan, &space, PRODUCT_BEST);
    return contraction_best_method(&pass, plan->isa);
}

static bool blocks_worthwhile(const Plan *plan) {
    return best_method(plan) == PRODUCT_BLOCKS;
}

static bool gemm_worthwhile(const Plan *plan) {
    return best_method(plan) == PRODUCT_GEMM;
}

static const char *gemm_declines(const Plan *plan) {
    return dtype_in(plan->problem->compute, DTYPES_INEXACT) ? NULL : "OpenBLAS has no integer products";
}

const Solution contraction_blocks = {
    .name = "blocks",
    .summary = "blocks of the result held in registers, for integers, small or thin matrices, and any with AVX-512",
    .reads_views = true,
    .worthwhile = blocks_worthwhile,
    .prepare = prepare_blocks,
    .execute = execute};

const Solution contraction_gemm = {.name = "gemm",
                                   .summary = "tiles of OpenBLAS GEMM, permuting only operands that need it",
                                   .reads_views = true,
                                   .declines = gemm_declines,
                                   .worthwhile = gemm_worthwhile,
                                   .prepare = prepare_gemm,
                                   .execute = execute};

const Solution contraction_direct = {.name = "direct",
                                     .summary = "vector loops that sum products in place, without OpenBLAS",
                                     .reads_views = true,
                                     .prepare = prepare_direct,
                                     .execute = execute};
