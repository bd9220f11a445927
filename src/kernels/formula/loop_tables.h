/* The tables of loops that are built for fewer dtypes than PrimitiveKernels. */
#pragma once

#include "kernels/formula/primitive.h"

/* For float32 and float64. */
typedef PrimitiveKernels FloatKernels;

/* Signed integers use the unsigned build of their size. */
typedef struct {
    PrimitiveLoop *left, *right, *signed_right;
} ShiftKernels;
