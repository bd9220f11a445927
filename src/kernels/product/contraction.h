/* The contraction engine: output = epilogue(sum of left(a) * right(b) over the summed axes, inputs), on strided data.
 */
#pragma once

#include "core/error.h"
#include "kernels/map/map.h"
#include "kernels/product/method.h"

enum { CONTRACTION_A, CONTRACTION_B, CONTRACTION_FACTORS, CONTRACTION_MAX_SIDES = 6 };

typedef struct {
    int rank;
    int64_t extents[MAP_MAX_RANK]; /* any may be 0 */
    bool summed[MAP_MAX_RANK];

    /* Strides run along those axes, and dtypes are free. A factor that does not vary along an axis has stride 0 there.
     * The strides of the output, and of what the epilogue reads, are 0 on summed axes. */
    MapOperand output;
    const MapOperand *inputs; /* a, b, any side inputs, and then whatever the epilogue reads */
    int input_count;

    /* They have one compute dtype, in which the products are summed: an integer, float32 or wider. One factor may read
     * side inputs, such as a weight's scales, which vary only where it does. Only its terms may have other dtypes. */
    const Formula *left, *right; /* input 0 is each one's own factor */
    const Formula *epilogue;     /* its input number `input_count` is the sum; it reads neither factor */

    ProductMethod method;
} ContractionPass;

/* What PRODUCT_BEST means for this pass, whatever its own method. */
ProductMethod contraction_best_method(const ContractionPass *pass, Isa isa);

typedef struct Contractor Contractor;

/* Call it while preparing. The contractor lives in the epilogue's arena. Its results do not depend on `threads`. NULL,
 * with the error set, if it needs OpenBLAS and that is missing. PRODUCT_GEMM is not for integers. */
const Contractor *contractor_new(const ContractionPass *pass, Isa isa, int threads, GError **error);

/* For all threads together, and for the permuted copy of an operand that no two strides can walk as matrices. That of
 * overlapping windows, as in a convolution, is made a slab at a time. */
size_t contractor_scratch_bytes(const Contractor *contractor);

/* The pointers are as for map_run. Allocates nothing. Threads may run one contractor at once, each with a scratch of
 * its own. */
void contractor_run(const Contractor *contractor, void *output, const void *const *inputs, void *scratch);
