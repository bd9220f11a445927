/* Built for: float32 float64 complex64 complex128 uint8 uint16 uint32 uint64 */
#include "kernels/product/dots.h"
#include "kernels/product/single_rows.h"
#include "kernels/product/strips.h"

static void multiply(const Product *product, const MoveKernels *move) {
    Product flipped = product_flipped(product);
    const Product *tall = product->rows < product->columns ? &flipped : product;
    const Product *wide = tall == product ? &flipped : product;
    if (suits_dots(tall))
        multiply_by_dots(tall);
    else if (suits_dots(wide))
        multiply_by_dots(wide);
    else if (suits_single_rows(product))
        multiply_by_single_rows(product);
    else if (suits_single_rows(&flipped))
        multiply_by_single_rows(&flipped);
    else
        multiply_by_strips(product->d.transposed ? &flipped : product, move);
}

static const ProductKernels kernels = {multiply};
EXPORT_KERNELS(ProductKernels, kernels);
