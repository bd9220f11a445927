/* Cuts a tensor into boxes that lie in long stretches in two arrangements at once. */
#pragma once

#include "core/layout.h"

typedef struct {
    Tensor covered, tile; /* only their shapes count */
    int64_t count;
} BoxGrid;

/* `covered` is not empty, and its dtype is the widest that a tile is held in. A tile begins at a block of `costly`, and
 * stretches there are about `bias` times as many elements as in `cheap`. */
BoxGrid box_grid_new(const Tensor *covered, const Arrangement *cheap, const Arrangement *costly, double bias);

/* Row-major and without data. Tiles at the far edges are smaller. */
Tensor box_grid_at(const BoxGrid *grid, int64_t index, int64_t origin[MAX_RANK]);
