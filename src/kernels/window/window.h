/* The window engine: folds the terms that sliding windows make with weights, and never lays the windows out.
 * output = epilogue(fold of term(left(windows), right(weights)) over the folded axes, inputs) */
#pragma once

#include "kernels/product/contraction.h"
#include "kernels/reduce/reduce.h"

typedef struct Slider Slider;

/* Each is NULL unless the pass is of real floats, one of its operands is overlapping windows, and some other axis can
 * fill a vector. A reduction must be a sum of products, a maximum of sums, or either of the windows alone.
 * Call them while preparing. The slider lives in the epilogue's arena. Its results do not depend on `threads`. */
const Slider *slider_of_contraction(const ContractionPass *pass, Isa isa, int threads);
const Slider *slider_of_reduction(const ReducePass *pass, Isa isa, int threads);

/* For all threads together. */
size_t slider_scratch_bytes(const Slider *slider);

/* The pointers are as for map_run. Allocates nothing. */
void slider_run(const Slider *slider, void *output, const void *const *inputs, void *scratch);
