/* A stage holds one operand's part of a tile, rearranged so that each run is contiguous. */
#pragma once

#include "kernels/map/move.h"
#include "kernels/map/nest.h"

typedef struct {
    const MoveKernels *kernels;
    int rank;
    int64_t element_size;
    const int64_t *operand_strides;
    int64_t strides[MAP_MAX_RANK]; /* the stage's own; 0 where the operand repeats a row */
    int row_axis;                  /* copied together with axis 0; 0 if there is none */
    size_t bytes;                  /* a multiple of CACHE_LINE */
} Stage;

const Stage *stage_new(Arena *arena, const Nest *nest, const MapOperand *operand, Isa isa);

/* `corner` is the tile's first element in the operand, and `box` the tile's extents. */
void stage_gather(const Stage *stage, void *buffer, const void *corner, const int64_t *box);
void stage_scatter(const Stage *stage, void *corner, const void *buffer, const int64_t *box);

/* Gathers into another operand in place of the buffer. The stage's own operand must not be broadcast. */
void stage_bypass(const Stage *stage, void *to, const int64_t *to_strides, const void *corner, const int64_t *box);
