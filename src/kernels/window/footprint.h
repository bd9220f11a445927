/* A compact copy of the elements that a box of windows covers. Modes that walk the same elements share one of its axes.
 */
#pragma once

#include "kernels/product/space.h"

typedef struct {
    int rank;
    AxisBits modes[MAP_MAX_RANK];                       /* those that walk each axis, fastest first */
    int64_t units[MAP_MAX_RANK], pitches[MAP_MAX_RANK]; /* each axis's stride in the windows, and in the copy */
    MapOperand copy;                                    /* along the modes */
    int64_t elements;
} Footprint;

/* The windows have no negative stride. `lanes`, unless it is -1, is a mode that comes fastest, in `width` elements. */
Footprint footprint_of(const ModeArray *windows, const int64_t *box, int lanes, int64_t width, DType dtype);

/* The map that fills it, for this box or a smaller one. It may also copy what lies between the windows' elements. */
const Map *footprint_map(const Footprint *footprint, const ModeArray *windows, const int64_t *box,
                         const Formula *formula, Isa isa);
