#include "kernels/lines.h"

#include "platform/parallel.h"

#include <stdlib.h>

static int64_t spacing(const LineAxis *axis) {
    int64_t sum = 0;
    for (int i = 0; i < LINES_OPERANDS; i++)
        sum += llabs(axis->strides[i]);
    return sum;
}

static bool continues(const LineAxis *slow, const LineAxis *fast) {
    for (int i = 0; i < LINES_OPERANDS; i++)
        if (slow->strides[i] != fast->strides[i] * fast->extent)
            return false;
    return true;
}

/* The axes are fastest first. Returns how many are left. */
static int merge(LineAxis *axes, int count) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
        if (kept > 0 && continues(&axes[i], &axes[kept - 1]))
            axes[kept - 1].extent *= axes[i].extent;
        else
            axes[kept++] = axes[i];
    }
    return kept;
}

Lines lines_new(int rank, const int64_t *extents, int axis, const MapOperand *const operands[LINES_OPERANDS]) {
    Lines lines = {.along.extent = 1, .across.extent = 1};
    LineAxis others[MAP_MAX_RANK];
    int count = 0;
    for (int k = 0; k < rank; k++) {
        LineAxis next = {.extent = extents[k]};
        for (int i = 0; i < LINES_OPERANDS && operands[i]; i++)
            next.strides[i] = operands[i]->strides[k];
        if (k == axis) {
            lines.along = next;
        } else if (next.extent != 1) {
            int place = count++;
            for (; place > 0 && spacing(&others[place - 1]) > spacing(&next); place--)
                others[place] = others[place - 1];
            others[place] = next;
        }
    }
    count = merge(others, count);
    int taken = 0;
    if (axis == FASTEST_AXIS && taken < count)
        lines.along = others[taken++];
    if (taken < count)
        lines.across = others[taken++];
    while (taken < count)
        lines.outer[lines.outer_rank++] = others[taken++];
    return lines;
}

bool lines_interleave(const Lines *lines) {
    return lines->across.extent > 1 && (lines->along.extent == 1 || spacing(&lines->across) < spacing(&lines->along));
}

void lines_share(Lines *lines, int64_t most_lines, int64_t most_length, int64_t task_elements, int threads) {
    lines->most_lines = MAX(1, MIN(most_lines, lines->across.extent));
    lines->most_length = MAX(1, MIN(most_length, lines->along.extent));
    lines->bundle_count =
        divide_up(lines->across.extent, lines->most_lines) * divide_up(lines->along.extent, lines->most_length);
    for (int axis = 0; axis < lines->outer_rank; axis++)
        lines->bundle_count *= lines->outer[axis].extent;
    lines->bundles_per_task = divide_up(task_elements, lines->most_lines * lines->most_length);
    lines->threads = (int)CLAMP(lines->bundle_count / lines->bundles_per_task, 1, threads);
}

/* Takes the bundle's place on this axis, which is cut into pieces of `size`, out of `index`. Returns its extent. */
static int64_t place_on(LineBundle *bundle, const LineAxis *axis, int64_t size, int64_t *index) {
    if (axis->extent == size)
        return size;
    int64_t pieces = divide_up(axis->extent, size), first = *index % pieces * size;
    *index /= pieces;
    for (int i = 0; i < LINES_OPERANDS; i++)
        bundle->offsets[i] += first * axis->strides[i];
    return MIN(size, axis->extent - first);
}

typedef struct {
    const Lines *lines;
    BundleTask *task;
    const void *context;
} Walk;

static void walk_bundles(const void *context, int64_t task, int worker) {
    const Walk *walk = context;
    const Lines *lines = walk->lines;
    int64_t first = task * lines->bundles_per_task, end = MIN(first + lines->bundles_per_task, lines->bundle_count);
    for (int64_t next = first; next < end; next++) {
        LineBundle bundle = {0};
        int64_t index = next;
        bundle.length = place_on(&bundle, &lines->along, lines->most_length, &index);
        bundle.lines = place_on(&bundle, &lines->across, lines->most_lines, &index);
        for (int axis = 0; axis < lines->outer_rank; axis++)
            place_on(&bundle, &lines->outer[axis], 1, &index);
        walk->task(walk->context, &bundle, worker);
    }
}

void lines_walk(const Lines *lines, BundleTask *task, const void *context) {
    parallel_for(lines->threads, divide_up(lines->bundle_count, lines->bundles_per_task), walk_bundles,
                 &(Walk){lines, task, context});
}
