#pragma once

#include "ops/plan.h"

extern const Solution contraction_blocks, contraction_gemm, contraction_direct, contraction_reference;
