/* StridedSlice: TensorFlow's encoding of an index such as x[1, ..., None, ::-2]. */
#pragma once

#include "graph/build.h"
#include "ops/infer.h"

/* Bit i of each describes item i of begin, end and strides. */
typedef struct {
    int64_t begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask;
} StridedSliceAttrs;

bool strided_slice_infer(InferContext *context, GError **error);

/* For an output that has elements. */
ViewMap strided_slice_view(const Problem *problem);
