/* A padded tensor that is never stored: its elements are read from the unpadded one, or else are the filler. */
#pragma once

#include "kernels/map/map.h"
#include "kernels/map/move.h"

/* All in elements. The last axis is contiguous in both tensors, and each step passes all of the faster ones. */
typedef struct Padding {
    int rank;
    int64_t extents[MAP_MAX_RANK];
    int64_t start, steps[MAP_MAX_RANK];    /* where the unpadded elements lie in the padded tensor */
    int64_t offset, strides[MAP_MAX_RANK]; /* and in memory */
    DType dtype;
    _Alignas(double) char filler[sizeof(double)];
} Padding;

/* Remembers the last row that it read, since the next read is seldom far. Set the first three, and leave the rest 0. */
typedef struct {
    const Padding *padding;
    const MoveKernels *move;
    const char *memory;
    int64_t begin, data_end, end; /* the row's elements, and then the filler after them */
    int64_t source, rows_left, planes_left;
} PaddingReader;

/* Copies elements [first, first + count) of the padded tensor over as many fillers. */
void padding_read(PaddingReader *reader, char *to, int64_t first, int64_t count);
