/* One copy, planned and run at once. */
#pragma once

#include "core/tensor.h"
#include "platform/isa.h"

/* Between tensors of one shape, with any strides. */
void copy_tensor(const Tensor *to, const Tensor *from, Isa isa, int threads);
