/* The reference: it lays out each factor with its summed modes last, and takes one dot product for each element. */
#include "ops/algebra/contraction/solutions.h"
#include "ops/algebra/contraction/space.h"
#include "ops/algebra/contraction/wide.h"
#include "ops/old/estimate.h"
#include "platform/parallel.h"

enum {
    ENTRIES_PER_TASK = 1024,
    BLOCK_SIDE = 16, /* a task's rows and columns, whose entries stay in the cache */
    MAX_TERMS = 4,   /* of scale * op(input) */
};

typedef struct {
    const Formula *formula; /* opA(a) or opB(b) */
    Tensor view;            /* along the batch, its rows or columns, the depth and the modes that only it has */
    int64_t entry_count, terms_per_entry;
    size_t offset; /* of its entries */
} Side;

typedef struct {
    const Plan *plan;
    Space space;
    Arithmetic arithmetic;
    Side sides[2];
    const Formula *addend;        /* beta * opC(c) */
    Tensor views[INPUT_C + 1], d; /* c and d along the batch, the rows, the columns and the modes that only c has */
    int64_t rows, columns, depth, repeats;
} State;

static Order order_of(const Space *space, const ModeSet groups[4]) {
    Order order = {0};
    for (int i = 0; i < 4; i++)
        order = order_join(order, order_in(&space->d, groups[i]));
    return order;
}

static Side side_of(Plan *plan, const Space *space, const Factor *factor, ModeSet free) {
    ModeSet kept = space->batch | free | space->depth, own = factor->array.modes & ~kept;
    Formula *formula = formula_new(plan->arena, plan->problem->compute);
    formula->result = factor_term(formula, factor, 0);
    Order order = order_of(space, (ModeSet[]){space->batch, free, space->depth, own});
    int64_t count = space->sums ? space_volume(space, kept) : 0;
    return (Side){formula, array_tensor(space, &factor->array, order), count, space_volume(space, own),
                  plan_reserve(plan, size_multiply((size_t)count, sizeof(Entry)))};
}

static bool prepare(Plan *plan, G_GNUC_UNUSED GError **error) {
    State *state = plan->state = ARENA_NEW(plan->arena, State, 1);
    *state = (State){.plan = plan, .space = space_of(plan), .arithmetic = arithmetic_of(plan->problem->compute)};
    const Space *space = &state->space;
    state->sides[INPUT_A] = side_of(plan, space, &space->a, space->rows);
    state->sides[INPUT_B] = side_of(plan, space, &space->b, space->columns);
    ModeSet repeated = space->d.modes & ~(space->batch | space->rows | space->columns);
    Order order = order_of(space, (ModeSet[]){space->batch, space->rows, space->columns, repeated});
    state->views[INPUT_C] = array_tensor(space, &space->c, order);
    state->d = array_tensor(space, &space->d, order);
    state->rows = space_volume(space, space->rows);
    state->columns = space_volume(space, space->columns);
    state->depth = space_volume(space, space->depth);
    state->repeats = space_volume(space, repeated);
    Formula *addend = formula_new(plan->arena, plan->problem->compute);
    addend->result = space->reads_c ? algebra_input_term(addend, plan->problem, INPUT_C) : formula_constant(addend, 0);
    g_assert(addend->count <= MAX_TERMS);
    state->addend = addend;
    return true;
}

static Sum term_at(const State *state, const Formula *formula, const Tensor *views, int64_t index) {
    Outcome terms[MAX_TERMS];
    return sum_of_one(&state->arithmetic,
                      formula_estimate(formula, &(Evaluation){.inputs = views, .terms = terms}, index));
}

static Sum sum_terms(const State *state, const Side *side, int64_t first, int64_t count) {
    if (count == 1)
        return term_at(state, side->formula, &side->view, first);
    return sum_add(&state->arithmetic, sum_terms(state, side, first, count / 2),
                   sum_terms(state, side, first + count / 2, count - count / 2));
}

static Entry *entries_of(const State *state, int input) {
    return plan_workspace(state->plan, state->sides[input].offset);
}

/* Even tasks take a, and odd ones b. */
static void fill_entries(const void *context, int64_t task, G_GNUC_UNUSED int worker) {
    const State *state = context;
    const Side *side = &state->sides[task % 2];
    int64_t first = task / 2 * ENTRIES_PER_TASK;
    for (int64_t i = first; i < MIN(side->entry_count, first + ENTRIES_PER_TASK); i++) {
        Sum sum = sum_terms(state, side, i * side->terms_per_entry, side->terms_per_entry);
        entries_of(state, (int)(task % 2))[i] =
            entry_of(&state->arithmetic, side->terms_per_entry > 1 ? sum_settle(&state->arithmetic, sum) : sum);
    }
}

static Sum scaled_product(const State *state, int64_t batch, int64_t row, int64_t column) {
    if (!state->space.sums)
        return (Sum){0};
    const Arithmetic *arithmetic = &state->arithmetic;
    const Entry *a = entries_of(state, INPUT_A) + (batch * state->rows + row) * state->depth;
    const Entry *b = entries_of(state, INPUT_B) + (batch * state->columns + column) * state->depth;
    Sum sum = sum_settle(arithmetic, sum_of_products(arithmetic, a, b, state->depth));
    return sum_scale(arithmetic, state->space.alpha, sum);
}

static void store(const State *state, int64_t index, Sum product) {
    const Arithmetic *arithmetic = &state->arithmetic;
    DType compute = state->addend->compute, output = state->d.dtype;
    Sum sum = sum_settle(arithmetic, sum_add(arithmetic, product, term_at(state, state->addend, state->views, index)));
    Outcome result = {arithmetic->integer ? wrap_integer(compute, (Whole)creall(sum.value)) : sum.value, sum.error,
                      sum.specials};
    tensor_set(&state->d, index, estimate_output(result.value, compute, output));
    if (state->plan->leeways)
        estimate_leeway(&result, compute, output, state->plan->leeways, tensor_offset(&state->d, index));
}

static void compute_block(const void *context, int64_t task, G_GNUC_UNUSED int worker) {
    const State *state = context;
    int64_t down = divide_up(state->rows, BLOCK_SIDE), across = divide_up(state->columns, BLOCK_SIDE);
    int64_t batch = task / across / down, top = task / across % down * BLOCK_SIDE, left = task % across * BLOCK_SIDE;
    for (int64_t row = top; row < MIN(state->rows, top + BLOCK_SIDE); row++) {
        for (int64_t column = left; column < MIN(state->columns, left + BLOCK_SIDE); column++) {
            Sum product = scaled_product(state, batch, row, column);
            for (int64_t repeat = 0; repeat < state->repeats; repeat++)
                store(state, ((batch * state->rows + row) * state->columns + column) * state->repeats + repeat,
                      product);
        }
    }
}

static bool execute(const Plan *plan, G_GNUC_UNUSED GError **error) {
    State *state = plan->state;
    if (tensor_count(plan->outputs) == 0)
        return true;
    state->sides[INPUT_A].view.data = plan->inputs[INPUT_A].data;
    state->sides[INPUT_B].view.data = plan->inputs[INPUT_B].data;
    state->views[INPUT_C].data = array_data(plan, &state->space.c);
    state->d.data = plan->outputs[0].data;
    int64_t entries = MAX(state->sides[INPUT_A].entry_count, state->sides[INPUT_B].entry_count);
    parallel_for(plan->threads, 2 * divide_up(entries, ENTRIES_PER_TASK), fill_entries, state);
    int64_t blocks = divide_up(state->rows, BLOCK_SIDE) * divide_up(state->columns, BLOCK_SIDE);
    parallel_for(plan->threads, space_volume(&state->space, state->space.batch) * blocks, compute_block, state);
    return true;
}

const Solution contraction_reference = {.name = "reference",
                                        .summary = "one dot product an element, in long double",
                                        .reads_views = true,
                                        .prepare = prepare,
                                        .execute = execute};
