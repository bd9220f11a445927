/* Multiplies matrices on the calling thread, with opsrun's own kernel or with OpenBLAS. */
#pragma once

#include "core/arena.h"
#include "kernels/product/panels.h"

typedef struct {
    const Blas *blas; /* these two, or else the rest */
    int64_t element_size;
    const ProductKernels *kernels;
    const MoveKernels *move;
    const PanelKernels *panels; /* in place of `kernels` */
    PanelFactors factors;
} Multiplier;

/* Whether the own kernel keeps up with OpenBLAS at any size. */
static inline bool own_kernel_suffices(Isa isa) {
    return isa >= ISA_AVX512;
}

/* For `prepare`. Without `own_kernel`, it is blas_open(), which explains `largest` and may fail. */
const Multiplier *multiplier_new(Arena *arena, DType dtype, Isa isa, bool own_kernel, int64_t largest, GError **error);

/* The dtypes besides `compute` in which a multiplier can read a factor. For integers it must read both so. */
DTypeSet multiplier_narrow_dtypes(DType compute, Isa isa);

/* For factors that are stored as `a` and `b`, and a depth that is not 0. */
const Multiplier *multiplier_new_narrow(Arena *arena, DType compute, DType a, DType b, Isa isa);

/* Any extent may be 0. */
void multiplier_run(const Multiplier *multiplier, const Product *product);
