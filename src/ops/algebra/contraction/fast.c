/* The fast solutions. All first sum out the modes that only one factor has. */
#include "kernels/product/multiplier.h"
#include "ops/algebra/contraction/grouping.h"
#include "ops/algebra/contraction/solutions.h"
#include "ops/algebra/contraction/steps.h"

enum {
    SMALLEST_MATRIX_WORK = 200,    /* multiplications that repay one call of OpenBLAS */
    SMALLEST_TOTAL_WORK = 1 << 15, /* and that repay loading it */
    SMALLEST_BLOCK_WORK = 48,      /* and one call of our own kernel */
    SMALLEST_CONVERTED_WORK = 500, /* and converting each matrix on its own */
    LARGEST_BLOCK_SIDE = 160,      /* OpenBLAS's packing pays once every side is longer */
    LARGEST_BLOCK_VECTOR_WORK = 1 << 16,
    THIN_SIDE = 8,
    LONG_DOT = 128,
    FEW_BATCHES = 8,
};

typedef struct {
    Plan *plan;
    Space space;
    Steps *steps;
    bool own_kernel;
} Builder;

static Formula *new_formula(const Builder *builder) {
    return formula_new(builder->plan->arena, builder->plan->problem->compute);
}

static const Formula *copy_formula(const Builder *builder, DType dtype, int input) {
    Formula *formula = formula_new(builder->plan->arena, dtype);
    formula->result = formula_input(formula, input);
    return formula;
}

static const Formula *factor_formula(const Builder *builder, const Factor *factor) {
    Formula *formula = new_formula(builder);
    formula->result = factor_term(formula, factor, 0);
    return formula;
}

/* Makes alpha * sum + beta * opC(c) the result, with c as input INPUT_C. A NULL sum is 0. */
static const Formula *finished(const Builder *builder, Formula *formula, const Term *sum) {
    formula->result = sum ? formula_scaled(formula, builder->space.alpha, sum) : formula_constant(formula, 0);
    if (builder->space.reads_c)
        formula->result = formula_binary(formula, PRIMITIVE_ADD, formula->result,
                                         algebra_input_term(formula, builder->plan->problem, INPUT_C));
    return formula;
}

/* Finishes d from the sum of `count` arrays, a power of two. */
static void finish_from(const Builder *builder, const Array *parts, int count) {
    enum { FIRST_PART = INPUT_C + 1 };
    Formula *formula = new_formula(builder);
    Array inputs[FIRST_PART + GEMM_MAX_PARTS] = {builder->space.c, builder->space.c, builder->space.c};
    const Term *terms[GEMM_MAX_PARTS] = {0};
    for (int i = 0; i < count; i++) {
        inputs[FIRST_PART + i] = parts[i];
        terms[i] = formula_input(formula, FIRST_PART + i);
    }
    for (int half = count / 2; half > 0; half /= 2)
        for (int i = 0; i < half; i++)
            terms[i] = formula_binary(formula, PRIMITIVE_ADD, terms[i], terms[i + half]);
    steps_map(builder->steps, finished(builder, formula, terms[0]), &builder->space.d, inputs, FIRST_PART + count);
}

static void sum_own_modes(const Builder *builder, Factor *factor, const Factor *other) {
    const Space *space = &builder->space;
    ModeSet kept = factor->array.modes & (other->array.modes | space->d.modes);
    if (kept == factor->array.modes)
        return;
    Array sums = array_reserve(builder->plan, space, builder->plan->problem->compute, order_in(&factor->array, kept));
    steps_sum(builder->steps, factor_formula(builder, factor), copy_formula(builder, sums.dtype, 1), &sums,
              &factor->array, 1);
    *factor = (Factor){sums, PRIMITIVE_IDENTITY};
}

/* False if there is no product left to compute. */
static bool begin(Builder *builder, Plan *plan) {
    *builder = (Builder){.plan = plan, .space = space_of(plan)};
    builder->steps = steps_new(plan, &builder->space);
    if (!builder->space.sums) {
        finish_from(builder, NULL, 0);
        return false;
    }
    sum_own_modes(builder, &builder->space.a, &builder->space.b);
    sum_own_modes(builder, &builder->space.b, &builder->space.a);
    return true;
}

static ModeSet product_modes(const Space *space) {
    return space->batch | space->rows | space->columns;
}

static bool prepare_direct(Plan *plan, G_GNUC_UNUSED GError **error) {
    Builder builder;
    if (!begin(&builder, plan))
        return true;
    const Space *space = &builder.space;
    Array inputs[] = {space->a.array, space->b.array, space->c};
    int count = G_N_ELEMENTS(inputs);
    Formula *formula = new_formula(&builder);
    const Term *a = factor_term(formula, &space->a, INPUT_A);
    formula->result = formula_binary(formula, PRIMITIVE_MUL, a, factor_term(formula, &space->b, INPUT_B));
    if (!space->depth) {
        steps_map(builder.steps, finished(&builder, formula, formula->result), &space->d, inputs, count);
    } else if (product_modes(space) == space->d.modes) {
        Formula *finish = new_formula(&builder);
        steps_sum(builder.steps, formula, finished(&builder, finish, formula_input(finish, count)), &space->d, inputs,
                  count);
    } else {
        Array sums = array_reserve(plan, space, formula->compute, order_in(&space->d, product_modes(space)));
        steps_sum(builder.steps, formula, copy_formula(&builder, sums.dtype, count), &sums, inputs, count);
        finish_from(&builder, &sums, 1);
    }
    return true;
}

static GemmShape shape_of(const Space *space) {
    return (GemmShape){space_volume(space, space->batch), space_volume(space, space->rows),
                       space_volume(space, space->columns), space_volume(space, space->depth)};
}

/* The array itself, or else a permuted copy in its own dtype. */
static Array as_matrices(const Builder *builder, const Grouping *grouping, int operand, const Array *array) {
    if (axes_suit(&builder->space, array, grouping->axes[operand]))
        return *array;
    Array copy =
        array_reserve(builder->plan, &builder->space, array->dtype, grouping_dense_order(grouping, operand, array));
    steps_map(builder->steps, copy_formula(builder, array->dtype, 0), &copy, array, 1);
    return copy;
}

/* That saves a pass over d. The kernels scale partial sums, so a larger alpha could overflow a sum that cancels. */
static bool kernel_can_finish(const Space *space, DType compute) {
    if (dtype_in(compute, DTYPES_INTEGER) && space->alpha != 1)
        return false;
    return !space->reads_c && cimagl(space->alpha) == 0 && cabsl(space->alpha) <= 1;
}

/* Multiplies into `result`, finishing each tile if `finishes`. The next part's result is `part_stride` further on. */
static bool multiply(const Builder *builder, const Grouping *grouping, const Array *result, bool finishes,
                     int64_t part_stride, GError **error) {
    const Space *space = &builder->space;
    Array arrays[GEMM_OPERANDS] = {[GEMM_C] = finishes ? space->c : *result, [GEMM_D] = *result};
    arrays[GEMM_A] = as_matrices(builder, grouping, GEMM_A, &space->a.array);
    arrays[GEMM_B] = as_matrices(builder, grouping, GEMM_B, &space->b.array);
    Formula *finish = new_formula(builder);
    finish->result = formula_input(finish, 0);
    bool scales = finishes && kernel_can_finish(space, finish->compute);
    GemmProblem problem = {.shape = shape_of(space),
                           .left = factor_formula(builder, &space->a),
                           .right = factor_formula(builder, &space->b),
                           .scale = scales ? (double)creall(space->alpha) : 1,
                           .finish = finishes && !scales ? finished(builder, finish, finish->result) : finish,
                           .own_kernel = builder->own_kernel,
                           .part_stride = part_stride};
    for (int operand = 0; operand < GEMM_OPERANDS; operand++)
        problem.operands[operand] = grouping_matrices(grouping, space, operand, &arrays[operand]);
    return steps_gemm(builder->steps, &problem, arrays, error);
}

static bool multiply_then_finish(const Builder *builder, const Grouping *grouping, int count, GError **error) {
    DType compute = builder->plan->problem->compute;
    Order order = grouping_dense_order(grouping, GEMM_D, &builder->space.d);
    Array parts[GEMM_MAX_PARTS] = {0};
    for (int i = 0; i < count; i++)
        parts[i] = array_reserve(builder->plan, &builder->space, compute, order);
    int64_t part_stride = count > 1 ? (int64_t)(parts[1].offset - parts[0].offset) / dtype_size(compute) : 0;
    if (!multiply(builder, grouping, parts, false, part_stride, error))
        return false;
    finish_from(builder, parts, count);
    return true;
}

static bool prepare_tiles(Plan *plan, bool own_kernel, GError **error) {
    Builder builder;
    if (!begin(&builder, plan))
        return true;
    const Space *space = &builder.space;
    builder.own_kernel = own_kernel;
    Grouping grouping = grouping_choose(space);
    int parts = gemm_parts(shape_of(space), plan->problem->compute);
    if (parts > 1 || product_modes(space) != space->d.modes || !axes_merge(space, &space->c, grouping.axes[GEMM_C]))
        return multiply_then_finish(&builder, &grouping, parts, error);
    if (axes_suit(space, &space->d, grouping.axes[GEMM_D]))
        return multiply(&builder, &grouping, &space->d, true, 0, error);
    if (space->reads_c)
        return multiply_then_finish(&builder, &grouping, 1, error);
    Array result = array_reserve(plan, space, space->d.dtype, grouping_dense_order(&grouping, GEMM_D, &space->d));
    if (!multiply(&builder, &grouping, &result, true, 0, error))
        return false;
    steps_map(builder.steps, copy_formula(&builder, result.dtype, 0), &space->d, &result, 1);
    return true;
}

static bool prepare_gemm(Plan *plan, GError **error) {
    return prepare_tiles(plan, false, error);
}

static bool prepare_blocks(Plan *plan, GError **error) {
    return prepare_tiles(plan, true, error);
}

static double matrix_work(GemmShape shape) {
    return (double)shape.rows * (double)shape.columns * (double)shape.depth;
}

static bool runs_along(const Array *array, ModeSet modes) {
    Order order = order_in(array, array->modes);
    return modes >> order.modes[order.count - 1] & 1U;
}

static bool factors_run_deep(const Space *space) {
    return runs_along(&space->a.array, space->depth) && runs_along(&space->b.array, space->depth);
}

static bool converts_factors(const Space *space, DType compute) {
    return space->a.array.dtype != compute || space->b.array.dtype != compute || space->a.unary != PRIMITIVE_IDENTITY ||
           space->b.unary != PRIMITIVE_IDENTITY;
}

/* Matrix-vector products whose rows fill less than an AVX2 vector, or at most half an AVX-512 one. Summing a vector's
 * lanes for each row then costs more than `direct` takes to start. */
static bool has_many_short_dots(GemmShape shape, DType compute, Isa isa) {
    enum { AVX2_BYTES = 32, FEW_DOTS = 128 };
    int64_t dots = MAX(shape.rows, shape.columns), bytes = shape.depth * dtype_size(compute);
    bool is_short = isa >= ISA_AVX512 ? bytes <= AVX2_BYTES : bytes < AVX2_BYTES;
    return is_short && MIN(shape.rows, shape.columns) == 1 && dots > 1 &&
           (double)dots * (double)shape.batches > FEW_DOTS;
}

/* Whether a call for each matrix pays, if a call is worth `call_work` multiplications. `direct` makes none, and fills
 * its vectors across the batch. */
static bool repays_calls(const Plan *plan, const Space *space, double call_work) {
    DType compute = plan->problem->compute;
    if (!space->sums || !space->depth)
        return false;
    GemmShape shape = shape_of(space);
    bool deep = factors_run_deep(space); /* `direct` is then at its best */
    if (deep && has_many_short_dots(shape, compute, plan->isa))
        return false;
    if (converts_factors(space, compute))
        return (space->rows || space->columns) && matrix_work(shape) >= SMALLEST_CONVERTED_WORK * (deep ? 2 : 1);
    if (!space->rows && !space->columns)
        return deep && (shape.depth >= LONG_DOT || shape.batches <= FEW_BATCHES);
    /* `direct` is quicker the more components its vectors hold. */
    double weight = dtype_size(dtype_traits(compute)->component) / (double)sizeof(float);
    return shape.batches <= FEW_BATCHES || matrix_work(shape) * weight >= call_work;
}

static bool blocks_worthwhile(const Plan *plan) {
    Space space = space_of(plan);
    DType compute = plan->problem->compute;
    if (!repays_calls(plan, &space, SMALLEST_BLOCK_WORK))
        return false;
    GemmShape shape = shape_of(&space);
    int64_t side = MIN(shape.rows, shape.columns);
    if (dtype_in(compute, DTYPES_INTEGER) || own_kernel_suffices(plan->isa))
        return true;
    if (side == 1)
        return MAX(shape.rows, shape.columns) == 1 || matrix_work(shape) <= LARGEST_BLOCK_VECTOR_WORK;
    if (!dtype_in(compute, DTYPES_COMPLEX))
        return MIN(side, shape.depth) <= LARGEST_BLOCK_SIDE;
    /* OpenBLAS is quicker at transposing a large complex factor. */
    bool transposes = factors_run_deep(&space) && side > THIN_SIDE && matrix_work(shape) >= SMALLEST_TOTAL_WORK;
    return !transposes && MIN(side, shape.depth) <= LARGEST_BLOCK_SIDE / 2;
}

static const char *gemm_declines(const Plan *plan) {
    return dtype_in(plan->problem->compute, DTYPES_INEXACT) ? NULL : "OpenBLAS has no integer products";
}

static bool gemm_worthwhile(const Plan *plan) {
    Space space = space_of(plan);
    return repays_calls(plan, &space, SMALLEST_MATRIX_WORK) &&
           matrix_work(shape_of(&space)) * (double)shape_of(&space).batches >= SMALLEST_TOTAL_WORK;
}

const Solution contraction_blocks = {
    .name = "blocks",
    .summary = "blocks of the result held in registers, for integers, small or thin matrices, and any with AVX-512",
    .reads_views = true,
    .worthwhile = blocks_worthwhile,
    .prepare = prepare_blocks,
    .execute = steps_execute};

const Solution contraction_gemm = {.name = "gemm",
                                   .summary = "tiles of OpenBLAS GEMM, permuting only operands that need it",
                                   .reads_views = true,
                                   .declines = gemm_declines,
                                   .worthwhile = gemm_worthwhile,
                                   .prepare = prepare_gemm,
                                   .execute = steps_execute};

const Solution contraction_direct = {.name = "direct",
                                     .summary = "vector loops that sum products in place, without OpenBLAS",
                                     .reads_views = true,
                                     .prepare = prepare_direct,
                                     .execute = steps_execute};
