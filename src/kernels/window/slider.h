/* What plan.c prepares and run.c executes.
 *
 * The loops are cut into boxes. For each, a map copies the elements under its windows, once each, into a footprint in
 * the compute dtype. Another packs the weights, and a kernel walks the footprint by two tables of offsets. */
#pragma once

#include "kernels/window/footprint.h"
#include "kernels/window/window.h"
#include "kernels/window/window_kernels.h"

/* The three sides of a box: the modes of the windows alone, the folded ones, and the one that fills vectors. */
enum { SIDE_ROWS, SIDE_DEPTH, SIDE_LANES, SIDE_COUNT };

/* A box that an edge cuts short on a side has that side's bit in the number of its shape. */
enum { SHAPE_COUNT = 1 << SIDE_COUNT };

typedef struct {
    ModeOrder modes;    /* of a box; only the slowest can be cut short */
    int64_t volumes[2]; /* whole, and cut short */
} Side;

typedef struct {
    FootprintCopier footprint;
    const Map *weights, *finish;
} BoxMaps;

struct Slider {
    WindowPass pass;
    const WindowKernels *kernels;
    WindowTerms terms;
    int vectors;

    int64_t box[MAP_MAX_RANK];
    Side sides[SIDE_COUNT];
    BoxMaps maps[SHAPE_COUNT];
    const int32_t *row_offsets, *depth_offsets;

    /* A tile is the boxes that share their results. A deep one goes in several parts, each a task. */
    ModeOrder kept, folded;
    int64_t tiles, boxes_of_tile, boxes_of_run;
    int parts, threads;

    /* The scratch has the results of every part, if there are several, and then each worker's own. That starts with the
     * pointers to the epilogue's inputs. */
    size_t result_bytes, shared_bytes, worker_bytes;
    size_t footprint_offset, weights_offset, results_offset, maps_offset;
};
