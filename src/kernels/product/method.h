/* The ways to compute a contraction. */
#pragma once

typedef enum {
    PRODUCT_BEST,   /* whichever of the others suits the shape */
    PRODUCT_BLOCKS, /* opsrun's own matrix kernel */
    PRODUCT_GEMM,   /* OpenBLAS's, for floats */
    PRODUCT_DIRECT, /* the reduce engine */
} ProductMethod;
