#include "ops/old/reduce_solutions.h"

#include "ops/old/reduce_reference.h"

typedef struct {
    ReduceProblem problem;
    const Reducer *reducers[REDUCE_MAX_PASSES][SPLITTING_COUNT];
    const ReduceReference *references[REDUCE_MAX_PASSES];
    size_t temporary_offsets[REDUCE_MAX_PASSES], outcome_offsets[REDUCE_MAX_PASSES], scratch_offset;
    const void **inputs;
    Outcome **input_outcomes;
} Chain;

static size_t result_bytes(const ReducePass *pass, size_t element_size) {
    size_t bytes = element_size;
    for (int axis = 0; axis < pass->rank; axis++)
        bytes = size_multiply(bytes, pass->reduced[axis] ? 1 : (size_t)pass->extents[axis]);
    return bytes;
}

static Chain *chain_new(Plan *plan, const ReduceProblem *problem) {
    Chain *chain = ARENA_NEW(plan->arena, Chain, 1);
    chain->problem = *problem;
    chain->inputs = ARENA_NEW(plan->arena, const void *, plan->problem->input_count + problem->count);
    for (int i = 0; i < problem->count; i++)
        if (problem->targets[i] == REDUCE_TEMPORARY)
            chain->temporary_offsets[i] = plan_reserve(
                plan, result_bytes(&problem->passes[i], (size_t)dtype_size(problem->passes[i].output.dtype)));
    plan->state = chain;
    return chain;
}

static void *workspace_at(const Plan *plan, size_t offset) {
    return plan->workspace ? plan_workspace(plan, offset) : NULL;
}

/* Points the chain at the plan's inputs, and at where this pass writes, which it returns. */
static void *bind_pass(const Plan *plan, int pass) {
    const Chain *chain = plan->state;
    int target = chain->problem.targets[pass], input_count = plan->problem->input_count;
    for (int i = 0; i < input_count; i++)
        chain->inputs[i] = plan->inputs[i].data;
    void *result =
        target == REDUCE_TEMPORARY ? workspace_at(plan, chain->temporary_offsets[pass]) : plan->outputs[target].data;
    chain->inputs[input_count + pass] = result;
    return result;
}

/* A long product often leaves the range only at its end, and real runs are split at almost no cost. */
static Splitting first_splitting(const ReducePass *pass) {
    enum { LONG_PRODUCT = 256 };
    size_t terms = 1;
    for (int axis = 0; axis < pass->rank; axis++)
        terms = size_multiply(terms, pass->reduced[axis] ? (size_t)pass->extents[axis] : 1);
    bool is_real_product = pass->combine == PRIMITIVE_MUL && dtype_in(pass->prologue->compute, DTYPES_FLOAT);
    return is_real_product && terms >= LONG_PRODUCT ? SPLIT_RUNS : SPLIT_NEVER;
}

/* A product that leaves the range is done again with more splitting, and at last by the reference. Returns the scratch
 * that the attempts need. */
static size_t prepare_attempts(const Plan *plan, Chain *chain, int index) {
    size_t bytes = 0;
    ReducePass pass = chain->problem.passes[index];
    for (pass.splitting = first_splitting(&pass); pass.splitting < SPLITTING_COUNT; pass.splitting++) {
        const Reducer *reducer = chain->reducers[index][pass.splitting] = reducer_new(&pass, plan->isa, plan->threads);
        bytes = MAX(bytes, reducer_scratch_bytes(reducer));
        if (!reduce_may_leave_range(&pass))
            return bytes;
    }
    chain->references[index] =
        reduce_reference_new(&chain->problem.passes[index], plan->problem->compute, plan->threads);
    return bytes;
}

static void run_attempts(const Chain *chain, int index, void *output, void *scratch) {
    for (Splitting splitting = SPLIT_NEVER; splitting < SPLITTING_COUNT; splitting++) {
        const Reducer *reducer = chain->reducers[index][splitting];
        if (reducer && reducer_run(reducer, output, chain->inputs, scratch))
            return;
    }
    reduce_reference_run(chain->references[index], output, chain->inputs, (ReduceBounds){0});
}

static ReduceProblem describe(const Plan *plan) {
    return ((const ReduceSolution *)plan->solution)->describe(plan);
}

bool reduce_solution_prepare(Plan *plan, G_GNUC_UNUSED GError **error) {
    ReduceProblem problem = describe(plan);
    Chain *chain = chain_new(plan, &problem);
    size_t bytes = 0;
    for (int i = 0; i < problem.count; i++) {
        size_t needed = prepare_attempts(plan, chain, i);
        bytes = MAX(bytes, needed);
    }
    chain->scratch_offset = plan_reserve(plan, bytes);
    return true;
}

bool reduce_solution_execute(const Plan *plan, G_GNUC_UNUSED GError **error) {
    const Chain *chain = plan->state;
    void *scratch = workspace_at(plan, chain->scratch_offset);
    for (int i = 0; i < chain->problem.count; i++)
        run_attempts(chain, i, bind_pass(plan, i), scratch);
    return true;
}

bool reduce_reference_prepare(Plan *plan, G_GNUC_UNUSED GError **error) {
    ReduceProblem problem = describe(plan);
    Chain *chain = chain_new(plan, &problem);
    chain->input_outcomes = ARENA_NEW(plan->arena, Outcome *, plan->problem->input_count + problem.count);
    for (int i = 0; i < problem.count; i++) {
        chain->references[i] = reduce_reference_new(&chain->problem.passes[i], plan->problem->compute, plan->threads);
        if (problem.targets[i] == REDUCE_TEMPORARY)
            chain->outcome_offsets[i] = plan_reserve(plan, result_bytes(&problem.passes[i], sizeof(Outcome)));
    }
    return true;
}

static ReduceBounds bind_bounds(const Plan *plan, int pass) {
    const Chain *chain = plan->state;
    int target = chain->problem.targets[pass];
    if (!plan->leeways)
        return (ReduceBounds){0};
    if (target != REDUCE_TEMPORARY)
        return (ReduceBounds){.input_outcomes = chain->input_outcomes, .leeway = &plan->leeways[target]};
    Outcome *outcomes = workspace_at(plan, chain->outcome_offsets[pass]);
    chain->input_outcomes[plan->problem->input_count + pass] = outcomes;
    return (ReduceBounds){.input_outcomes = chain->input_outcomes, .outcomes = outcomes};
}

bool reduce_reference_execute(const Plan *plan, G_GNUC_UNUSED GError **error) {
    const Chain *chain = plan->state;
    for (int i = 0; i < chain->problem.count; i++)
        reduce_reference_run(chain->references[i], bind_pass(plan, i), chain->inputs, bind_bounds(plan, i));
    return true;
}
