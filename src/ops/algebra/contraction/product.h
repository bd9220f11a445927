/* opsrun's own matrix product, for what OpenBLAS lacks or serves badly: integers, and small or thin matrices. */
#pragma once

#include "ops/engines/blas.h"
#include "ops/kernels.h"

/* d = scale * a x b, plus the former d if `accumulates`. Nothing is conjugated, and the scale of integers is 1. */
typedef struct {
    int64_t rows, columns, depth;
    BlasMatrix a, b, d;
    double scale;
    bool accumulates;
} Product;

/* Signed integers use the unsigned build of their size. */
typedef struct {
    /* Takes a d that is not transposed. */
    void (*multiply)(const Product *product);
} ProductKernels;
