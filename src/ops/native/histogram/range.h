/* The least and the greatest element of a tensor. */
#pragma once

#include "core/tensor.h"
#include "ops/native/histogram/binning.h"

typedef struct {
    Range (*scan)(const void *data, int64_t count);
} RangeKernels;

/* For a row-major tensor that is not empty. If it holds a NaN, so does the range. */
Range data_range(const RangeKernels *kernels, const Tensor *x, int threads);
