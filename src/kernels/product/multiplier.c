#include "kernels/product/multiplier.h"

#include "kernels/unsigned.h"

const Multiplier *multiplier_new(Arena *arena, DType dtype, Isa isa, bool own_kernel, int64_t largest, GError **error) {
    Multiplier *multiplier = ARENA_NEW(arena, Multiplier, 1);
    if (own_kernel)
        *multiplier = (Multiplier){.kernels = FIND_KERNELS(ProductKernels, without_sign(dtype), isa),
                                   .move = move_kernels(dtype, isa)};
    else
        multiplier->blas = blas_open(dtype, largest, error);
    return own_kernel || multiplier->blas ? multiplier : NULL;
}

static void multiply_by_blas(const Blas *blas, const Product *product) {
    const Product flipped = product_flipped(product), *column = product->columns == 1 ? product : &flipped;
    if (column->columns == 1 && product->depth > 0 && !product->a.conjugated && !product->b.conjugated)
        blas_gemv(blas, column->rows, column->depth, column->scale, column->a, column->b, column->accumulates,
                  column->d);
    else
        blas_gemm(blas, product->rows, product->columns, product->depth, product->scale, product->a, product->b,
                  product->accumulates, product->d);
}

void multiplier_run(const Multiplier *multiplier, const Product *product) {
    if (product->rows == 0 || product->columns == 0)
        return;
    if (multiplier->kernels)
        multiplier->kernels->multiply(product, multiplier->move);
    else
        multiply_by_blas(multiplier->blas, product);
}
