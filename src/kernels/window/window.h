/* The window engine: folds the terms that sliding windows make with weights, and never lays the windows out.
 * output = epilogue(sum of left(windows) * right(weights) over the summed axes, inputs) */
#pragma once

#include "kernels/product/contraction.h"
#include "kernels/window/padding.h"

typedef struct {
    ContractionPass loops; /* `left` is of the windows; the inputs may come in any order */
    int windows, weights;  /* the inputs' numbers; they are the same if `right` reads none */
    MapOperand weight_strides;
    bool keeps_largest;     /* the largest left + right stands for the sum of products */
    const Padding *padding; /* or NULL; the windows then slide over the padded tensor */
} WindowPass;

/* Whether two of the positions can show one element. */
bool windows_overlap(int rank, const int64_t *extents, const MapOperand *operand);

/* Whether the pass is of real floats, its windows overlap and run forwards, and some other axis can fill a vector. */
bool slider_suits(const WindowPass *pass);

typedef struct Slider Slider;

/* For a pass that suits it, or a tile of one. Call it while preparing. The slider lives in the epilogue's arena. Its
 * results do not depend on `threads`. */
const Slider *slider_new(const WindowPass *pass, Isa isa, int threads);

/* For all threads together. */
size_t slider_scratch_bytes(const Slider *slider);

/* The pointers are as for map_run. With padding, the last input is the memory that it reads, and the windows' pointer
 * is as far from that as they are from the start of the padded tensor. Allocates nothing. */
void slider_run(const Slider *slider, void *output, const void *const *inputs, void *scratch);
