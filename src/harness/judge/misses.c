#include "harness/judge/misses.h"

#include <inttypes.h>

static void widen(Misses *misses, int rank, const int64_t *low, const int64_t *high) {
    for (int axis = 0; axis < rank; axis++) {
        misses->low[axis] = misses->count ? MIN(misses->low[axis], low[axis]) : low[axis];
        misses->high[axis] = MAX(misses->high[axis], high[axis]);
    }
}

static bool is_first(const Misses *misses, const Miss *miss) {
    return !misses->count || miss->index < misses->first.index;
}

static bool is_worst(const Misses *misses, const Miss *miss) {
    return !misses->count || miss->excess > misses->worst.excess ||
           (miss->excess == misses->worst.excess && miss->index < misses->worst.index);
}

bool misses_would_show(const Misses *misses, const Miss *miss) {
    return is_first(misses, miss) || is_worst(misses, miss);
}

static void rank_among(Misses *misses, const Miss *first, const Miss *worst, int64_t last) {
    if (is_first(misses, first))
        misses->first = *first;
    if (is_worst(misses, worst))
        misses->worst = *worst;
    misses->last = MAX(misses->last, last);
}

void misses_add(Misses *misses, const Tensor *shape, const Miss *miss) {
    int64_t position[MAX_RANK];
    tensor_position(shape, miss->index, position);
    widen(misses, shape->rank, position, position);
    rank_among(misses, miss, miss, miss->index);
    misses->count++;
}

void misses_merge(Misses *misses, int rank, const Misses *more) {
    if (!more->count)
        return;
    widen(misses, rank, more->low, more->high);
    rank_among(misses, &more->first, &more->worst, more->last);
    misses->count += more->count;
}

static const char *span_text(Arena *arena, int64_t low, int64_t high, int64_t extent, const char *noun) {
    if (high == extent - 1 || low == 0)
        return arena_printf(arena, "the %s %" PRId64 " of %" PRId64 " %s", low ? "last" : "first", high - low + 1,
                            extent, noun);
    if (low == high)
        return arena_printf(arena, "number %" PRId64 " of %" PRId64 " %s", low, extent, noun);
    return arena_printf(arena, "numbers %" PRId64 " to %" PRId64 " of %" PRId64 " %s", low, high, extent, noun);
}

const char *misses_axis_noun(Arena *arena, int axis, int rank) {
    if (axis == rank - 1)
        return rank == 1 ? "elements" : "columns";
    return axis == rank - 2 ? "rows" : arena_printf(arena, "slices along axis %d", axis);
}

const char *misses_where(Arena *arena, const Misses *misses, const Tensor *shape) {
    int64_t total = tensor_count(shape), box = 1;
    if (misses->count == total)
        return "everywhere";
    for (int axis = 0; axis < shape->rank; axis++)
        box *= misses->high[axis] - misses->low[axis] + 1;
    if (box > misses->count && misses->first.index + misses->count == total)
        return arena_printf(arena, "only in %s", span_text(arena, misses->first.index, total - 1, total, "elements"));
    const char *spans[MAX_RANK + 1] = {0};
    for (int axis = 0, count = 0; axis < shape->rank; axis++) {
        int64_t extent = shape->shape[axis], span = misses->high[axis] - misses->low[axis] + 1;
        /* A few stray errors also have a box, but it is wide and nearly empty. */
        if (span < extent && (span <= extent / 2 || misses->count > box / 2))
            spans[count++] = span_text(arena, misses->low[axis], misses->high[axis], extent,
                                       misses_axis_noun(arena, axis, shape->rank));
    }
    g_autofree char *list = g_strjoinv(" and ", (char **)spans);
    return spans[0] ? arena_printf(arena, "only in %s", list) : "scattered";
}
