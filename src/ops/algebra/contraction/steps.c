#include "ops/algebra/contraction/steps.h"

#include "kernels/reduce/reduce.h"

enum { MAX_STEPS = 6 }; /* two sums, two permutations, the product and its finish */

/* One of the three engines is set. */
typedef struct {
    const Map *map;
    const Reducer *reducer;
    const Gemm *gemm;
    Array output;
    const Array *inputs;
    const void **pointers; /* room for the inputs' data */
    int input_count;
    size_t scratch_offset;
} Step;

struct Steps {
    Plan *plan;
    Space space;
    int count;
    Step list[MAX_STEPS];
};

Steps *steps_new(Plan *plan, const Space *space) {
    Steps *steps = plan->state = ARENA_NEW(plan->arena, Steps, 1);
    steps->plan = plan;
    steps->space = *space;
    return steps;
}

static Step *append(Steps *steps, const Array *output, const Array *inputs, int count, size_t scratch_bytes) {
    g_assert(steps->count < MAX_STEPS);
    Arena *arena = steps->plan->arena;
    Step *step = &steps->list[steps->count++];
    *step = (Step){.output = *output,
                   .inputs = arena_copy(arena, inputs, (size_t)count * sizeof(Array)),
                   .pointers = ARENA_NEW(arena, const void *, count),
                   .input_count = count,
                   .scratch_offset = plan_reserve(steps->plan, scratch_bytes)};
    return step;
}

static MapOperand operand_along(const Array *array, Order order) {
    MapOperand operand = {.dtype = array->dtype};
    for (int axis = 0; axis < order.count; axis++)
        operand.strides[axis] = array->strides[order.modes[axis]];
    return operand;
}

static MapOperand *operands_along(Arena *arena, const Array *arrays, int count, Order order) {
    MapOperand *operands = ARENA_NEW(arena, MapOperand, count);
    for (int i = 0; i < count; i++)
        operands[i] = operand_along(&arrays[i], order);
    return operands;
}

void steps_map(Steps *steps, const Formula *formula, const Array *output, const Array *inputs, int count) {
    const Plan *plan = steps->plan;
    Order order = order_in(output, output->modes);
    MapLayout layout = {.rank = order.count,
                        .output = operand_along(output, order),
                        .inputs = operands_along(plan->arena, inputs, count, order),
                        .input_count = count};
    for (int axis = 0; axis < order.count; axis++)
        layout.extents[axis] = steps->space.extents[order.modes[axis]];
    const Map *map = map_new(formula, &layout, plan->isa, plan->threads);
    append(steps, output, inputs, count, map_scratch_bytes(map))->map = map;
}

void steps_sum(Steps *steps, const Formula *terms, const Formula *finish, const Array *output, const Array *inputs,
               int count) {
    const Plan *plan = steps->plan;
    Order kept = order_in(output, output->modes);
    Order order = order_join(kept, order_in(inputs, inputs->modes & ~output->modes));
    ReducePass pass = {.rank = order.count,
                       .output = operand_along(output, order),
                       .inputs = operands_along(plan->arena, inputs, count, order),
                       .input_count = count,
                       .prologue = terms,
                       .combine = PRIMITIVE_ADD,
                       .epilogue = finish};
    for (int axis = 0; axis < order.count; axis++) {
        pass.extents[axis] = steps->space.extents[order.modes[axis]];
        pass.reduced[axis] = axis >= kept.count;
    }
    const Reducer *reducer = reducer_new(&pass, plan->isa, plan->threads);
    append(steps, output, inputs, count, reducer_scratch_bytes(reducer))->reducer = reducer;
}

bool steps_gemm(Steps *steps, const GemmProblem *problem, const Array arrays[GEMM_OPERANDS], GError **error) {
    const Gemm *gemm = gemm_new(problem, steps->plan->isa, steps->plan->threads, error);
    if (gemm)
        append(steps, &arrays[GEMM_D], arrays, GEMM_C + 1, gemm_scratch_bytes(gemm))->gemm = gemm;
    return gemm != NULL;
}

bool steps_execute(const Plan *plan, G_GNUC_UNUSED GError **error) {
    const Steps *steps = plan->state;
    for (const Step *step = steps->list; step < steps->list + steps->count; step++) {
        for (int i = 0; i < step->input_count; i++)
            step->pointers[i] = array_data(plan, &step->inputs[i]);
        void *output = array_data(plan, &step->output);
        void *scratch = plan->workspace ? plan_workspace(plan, step->scratch_offset) : NULL;
        if (step->map)
            map_run(step->map, output, step->pointers, scratch);
        else if (step->reducer)
            reducer_run(step->reducer, output, step->pointers, scratch);
        else
            gemm_run(step->gemm, output, step->pointers, scratch);
    }
    return true;
}
