/* StridedSlice: TensorFlow's encoding of an index such as x[1, ..., None, ::-2]. */
#pragma once

#include "ops/infer.h"
#include "ops/layout/window.h"

/* Bit i of each describes item i of begin, end and strides. */
typedef struct {
    int64_t begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask;
} StridedSliceAttrs;

bool strided_slice_infer(InferContext *context, GError **error);

/* For an output that has elements. */
Window strided_slice_window(const Plan *plan);
