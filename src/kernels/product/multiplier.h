/* Multiplies matrices on the calling thread, with opsrun's own kernel or with OpenBLAS. */
#pragma once

#include "core/arena.h"
#include "kernels/product/product.h"

typedef struct {
    const Blas *blas; /* these two, or else the rest */
    int64_t element_size;
    const ProductKernels *kernels;
    const MoveKernels *move;
} Multiplier;

/* Whether the own kernel keeps up with OpenBLAS at any size. */
static inline bool own_kernel_suffices(Isa isa) {
    return isa >= ISA_AVX512;
}

/* For `prepare`. Without `own_kernel`, it is blas_open(), which explains `largest` and may fail. */
const Multiplier *multiplier_new(Arena *arena, DType dtype, Isa isa, bool own_kernel, int64_t largest, GError **error);

/* Any extent may be 0. */
void multiplier_run(const Multiplier *multiplier, const Product *product);
