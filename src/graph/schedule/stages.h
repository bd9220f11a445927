/* Cuts each group of operations into tiles, and shrinks the temporaries that never leave it to the size of one. */
#pragma once

#include "graph/schedule/operation.h"

/* With no axes it is one operation, which shares its work among the threads itself. */
typedef struct {
    Operation **operations; /* in each, the digit of an axis here is a whole axis, with the extent of a tile */
    int count;
    int axis_count; /* fastest first */
    int64_t extents[STAGE_MAX_AXES], tile[STAGE_MAX_AXES], tiles[STAGE_MAX_AXES];
    int64_t tile_count;
} TiledStage;

/* Returns the TiledStages in the order in which they run. */
GArray *cut_stages(const Operations *operations);
