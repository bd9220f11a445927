/* Chooses how to compute a contraction, by its shape. */
#include "kernels/product/multiplier.h"
#include "kernels/product/space.h"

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

static double matrix_work(GemmShape shape) {
    return (double)shape.rows * (double)shape.columns * (double)shape.depth;
}

static bool runs_along(const ModeArray *array, AxisBits modes) {
    ModeOrder order = modes_by_stride(array, array->modes);
    return modes >> order.modes[order.count - 1] & 1U;
}

static bool factors_run_deep(const ProductSpace *space) {
    return runs_along(&space->a, space->depth) && runs_along(&space->b, space->depth);
}

static bool converts_factors(const ContractionPass *pass) {
    DType compute = pass->epilogue->compute;
    return pass->inputs[CONTRACTION_A].dtype != compute || pass->inputs[CONTRACTION_B].dtype != compute ||
           pass->left->result->kind != TERM_INPUT || pass->right->result->kind != TERM_INPUT;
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
static bool repays_calls(const ContractionPass *pass, const ProductSpace *space, Isa isa, double call_work) {
    DType compute = space->compute;
    if (!space->multiplies || !space->depth)
        return false;
    GemmShape shape = product_shape(space);
    bool deep = factors_run_deep(space); /* `direct` is then at its best */
    if (deep && has_many_short_dots(shape, compute, isa))
        return false;
    if (converts_factors(pass))
        return (space->rows || space->columns) && matrix_work(shape) >= SMALLEST_CONVERTED_WORK * (deep ? 2 : 1);
    if (!space->rows && !space->columns)
        return deep && (shape.depth >= LONG_DOT || shape.batches <= FEW_BATCHES);
    /* `direct` is quicker the more components its vectors hold. */
    double weight = dtype_size(dtype_traits(compute)->component) / (double)sizeof(float);
    return shape.batches <= FEW_BATCHES || matrix_work(shape) * weight >= call_work;
}

/* The own kernel converts it as it packs it. */
static bool has_narrow_factor(const ContractionPass *pass, Isa isa) {
    return (1U << pass->inputs[CONTRACTION_A].dtype | 1U << pass->inputs[CONTRACTION_B].dtype) &
           multiplier_narrow_dtypes(pass->epilogue->compute, isa);
}

static bool blocks_worthwhile(const ContractionPass *pass, const ProductSpace *space, Isa isa) {
    DType compute = space->compute;
    if (!repays_calls(pass, space, isa, SMALLEST_BLOCK_WORK))
        return false;
    GemmShape shape = product_shape(space);
    int64_t side = MIN(shape.rows, shape.columns);
    if (dtype_in(compute, DTYPES_INTEGER) || own_kernel_suffices(isa) || has_narrow_factor(pass, isa))
        return true;
    if (side == 1)
        return MAX(shape.rows, shape.columns) == 1 || matrix_work(shape) <= LARGEST_BLOCK_VECTOR_WORK;
    if (!dtype_in(compute, DTYPES_COMPLEX))
        return MIN(side, shape.depth) <= LARGEST_BLOCK_SIDE;
    /* OpenBLAS is quicker at transposing a large complex factor. */
    bool transposes = factors_run_deep(space) && side > THIN_SIDE && matrix_work(shape) >= SMALLEST_TOTAL_WORK;
    return !transposes && MIN(side, shape.depth) <= LARGEST_BLOCK_SIDE / 2;
}

static bool gemm_worthwhile(const ContractionPass *pass, const ProductSpace *space, Isa isa) {
    return dtype_in(space->compute, DTYPES_INEXACT) && repays_calls(pass, space, isa, SMALLEST_MATRIX_WORK) &&
           matrix_work(product_shape(space)) * (double)product_shape(space).batches >= SMALLEST_TOTAL_WORK;
}

ProductMethod contraction_best_method(const ContractionPass *pass, Isa isa) {
    ProductSpace space = product_space(pass);
    if (blocks_worthwhile(pass, &space, isa))
        return PRODUCT_BLOCKS;
    return gemm_worthwhile(pass, &space, isa) ? PRODUCT_GEMM : PRODUCT_DIRECT;
}
