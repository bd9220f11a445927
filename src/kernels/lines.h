/* Strided operands seen as lines along one axis, and shared out among threads in bundles of neighbouring lines. */
#pragma once

#include "kernels/map/map.h"

enum { LINES_OPERANDS = 3, FASTEST_AXIS = -1 };

typedef struct {
    int64_t extent;
    int64_t strides[LINES_OPERANDS];
} LineAxis;

typedef struct {
    LineAxis along;
    LineAxis across; /* the fastest of the other axes, once they are merged */
    LineAxis outer[MAP_MAX_RANK];
    int outer_rank;

    int64_t most_lines, most_length; /* of a bundle */
    int64_t bundle_count, bundles_per_task;
    int threads;
} Lines;

/* `axis` may be FASTEST_AXIS. Operands after the last are NULL. */
Lines lines_new(int rank, const int64_t *extents, int axis, const MapOperand *const operands[LINES_OPERANDS]);

/* Whether neighbouring lines lie closer together than the elements of one. */
bool lines_interleave(const Lines *lines);

/* Cuts the lines into bundles. `task_elements` is how many repay a task. */
void lines_share(Lines *lines, int64_t most_lines, int64_t most_length, int64_t task_elements, int threads);

typedef struct {
    int64_t offsets[LINES_OPERANDS]; /* of its first element */
    int64_t lines, length;
} LineBundle;

/* `worker` is below the lines' `threads`. */
typedef void BundleTask(const void *context, const LineBundle *bundle, int worker);

void lines_walk(const Lines *lines, BundleTask *task, const void *context);
