/* Shape inference for the operators that rearrange one tensor. */
#pragma once

#include "ops/infer.h"

typedef struct {
    int64_t axis, num_axes;
} ReshapeAttrs;

/* "x [2, 3]" for data, and "perm [1, 0]" for a value-dependent input. */
const char *operand_described(const InferContext *context, const Operand *input);

/* Blames `list` for a rank over the limit. */
bool set_output_rank(InferContext *context, const Operand *list, int rank, GError **error);

bool reshape_infer(InferContext *context, GError **error);
bool broadcast_to_infer(InferContext *context, GError **error);
bool transpose_infer(InferContext *context, GError **error);
bool tile_infer(InferContext *context, GError **error);
bool slice_infer(InferContext *context, GError **error);
