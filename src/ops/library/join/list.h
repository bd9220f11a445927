/* What the operators on a list of tensors share. The list is their first input. */
#pragma once

#include "ops/op.h"

/* Every such operator's attributes. Each declares the ones it has. */
typedef struct {
    int64_t count; /* N, or Split's num_split */
    int64_t axis;
} ListAttrs;

#define LIST_COUNT_ATTR                                                                                                \
    {                                                                                                                  \
        .name = "N", .kind = ATTR_INTEGER, .offset = offsetof(ListAttrs, count),                                       \
        .summary = "how many tensors x holds; optional beside a list"                                                  \
    }

/* The attribute N, if it is given, must be the length of the list. */
bool list_check_count(const InferContext *context, GError **error);

/* A `resolve_dtypes`: the data inputs and the outputs must all have one dtype. */
bool list_require_one_dtype(Problem *problem, GError **error);
