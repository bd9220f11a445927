/* What tiling.c prepares and gemm.c executes. */
#pragma once

#include "kernels/formula/program.h"
#include "kernels/map/map.h"
#include "kernels/product/gemm.h"
#include "kernels/product/multiplier.h"

/* Terms that are accumulated in place; deeper sums add such runs pairwise. */
enum { RUN_DEPTH = 4096 };

/* An extent cut into `count` pieces of `size`, of which the last may be shorter. */
typedef struct {
    int64_t size, count, last;
} Cut;

/* How the kernel reaches the tiles of a, b or d: in place, or in a worker's buffer that a map fills or empties. */
typedef struct {
    BlasMatrix matrix; /* without data */
    bool buffered;
    int side_count; /* of the side inputs that its maps read: all, or none */
    size_t buffer_offset;
    const Map *maps[2][2]; /* by whether the tile is the last of its rows, and of its columns */
} Port;

struct Gemm {
    GemmProblem problem;
    const Multiplier *multiplier;
    Cut rows, columns, depth;
    int parts;
    Cut tasks; /* of all the tiles */
    int threads;
    Port a, b, d;
    const Program *add;

    /* A worker's scratch has the ports' buffers, two tiles for each level of pairwise sums, and the maps' scratch. */
    size_t worker_bytes, tile_bytes, levels_offset, scratch_offset;
};

static inline bool cut_is_last(Cut cut, int64_t piece) {
    return piece == cut.count - 1;
}

static inline int64_t cut_extent(Cut cut, int64_t piece) {
    return cut_is_last(cut, piece) ? cut.last : cut.size;
}
