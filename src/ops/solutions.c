#include "ops/solutions.h"

const FusedSolution map_solution =
    FUSED_SOLUTION("map", "vector loops over blocks that stay in the cache, in one pass", PRODUCT_BEST, .rank = 0);

const FusedSolution reduce_solution =
    FUSED_SOLUTION("reduce", "vector loops over tiles, combined pairwise", PRODUCT_BEST, .rank = 0);

const FusedSolution copy_solution =
    FUSED_SOLUTION("copy", "strided copies that read views in place, with tiled transposes", PRODUCT_BEST, .rank = 0);
