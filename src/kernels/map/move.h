/* Loops that move elements without looking at them, built for one dtype of each size. */
#pragma once

#include "core/dtype.h"
#include "platform/cache.h"
#include "platform/isa.h"

#include <stddef.h>
#include <stdint.h>

enum {
    CROWDING_BYTES = 1 << 10,  /* rows a multiple of this apart compete for a few sets of the cache */
    STREAMED_BYTES = 48 << 20, /* a job that reads and writes less is better left in the last cache */
};

/* A two-dimensional copy. Strides count elements. */
typedef struct {
    int64_t rows, columns;
    int64_t to_row, to_column;
    int64_t from_row, from_column;
} Plane;

typedef struct {
    /* Fastest where to_column is 1. */
    void (*copy_plane)(void *restrict to, const void *restrict from, const Plane *plane);

    /* A memcpy whose whole cache lines bypass the cache. Call `fence` before another thread reads them. */
    void (*stream)(void *restrict to, const void *restrict from, size_t bytes);
    void (*fence)(void);
} MoveKernels;

const MoveKernels *move_kernels(DType dtype, Isa isa);
