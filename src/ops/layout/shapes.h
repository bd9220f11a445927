/* Shape inference for the operators that rearrange one tensor. */
#pragma once

#include "ops/infer.h"

typedef struct {
    int64_t axis, num_axes;
} ReshapeAttrs;

bool reshape_infer(InferContext *context, GError **error);
bool broadcast_to_infer(InferContext *context, GError **error);
bool transpose_infer(InferContext *context, GError **error);
bool tile_infer(InferContext *context, GError **error);
bool slice_infer(InferContext *context, GError **error);
