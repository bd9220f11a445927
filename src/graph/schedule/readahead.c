#include "graph/schedule/readahead.h"

#include "kernels/map/nest.h"

enum {
    SMALLEST_RANGE = 2048, /* bytes, here and below */
    SHORTEST_ROW = 2 * CACHE_LINE,
    LARGEST_TOTAL = 256 << 10,
    FASTEST_PACE = 2048,
    SMALLEST_SOURCE = 4 << 20, /* less is likely to be in a cache */
};

/* No rows unless the tile's elements are dense but for one axis, and the next tile's are others. */
static LookaheadRange range_of(const Operation *reader, const Access *access) {
    const int64_t size = dtype_size(access->buffer->dtype), *strides = access->strides;
    int64_t span = 1, rows = 1, pitch = 0;
    for (int axis = 0; axis < reader->rank; axis++) {
        if (strides[axis] < 0)
            return (LookaheadRange){0};
        span += strides[axis] * (reader->extents[axis] - 1);
        if (reader->extents[axis] > 1 && strides[axis] > pitch) {
            pitch = strides[axis];
            rows = reader->extents[axis];
        }
    }
    const double elements = access_elements(reader, access);
    if (strides[reader->digits[0].axis] == 0 || access->own_extent != 0)
        return (LookaheadRange){0};
    if ((double)span <= elements)
        return (LookaheadRange){.rows = 1, .bytes = span * size};
    span -= pitch * (rows - 1);
    bool has_rows = (double)(span * rows) <= elements && span * size >= SHORTEST_ROW;
    return (LookaheadRange){.rows = has_rows ? rows : 0, .bytes = span * size, .pitch = pitch * size};
}

static bool is_from_memory(const Readahead *plan, const Access *access) {
    const Buffer *buffer = access->buffer;
    for (int i = 0; i < plan->count; i++)
        if (plan->accesses[i]->buffer == buffer)
            return false;
    return (buffer->home == HOME_INPUT || (buffer->home == HOME_WORKSPACE && buffer->is_shared)) &&
           buffer->elements >= SMALLEST_SOURCE / dtype_size(buffer->dtype);
}

Readahead readahead_plan(const TiledStage *stage) {
    Readahead plan = {0};
    int64_t total = 0, blocks = 0;
    for (int index = 0; index < stage->count && stage->axis_count > 0; index++) {
        const Operation *reader = stage->operations[index];
        if (reader->engine == ENGINE_MAP)
            blocks += box_volume(reader->rank, reader->extents) / LOOKAHEAD_ELEMENTS;
        for (const Access *access = reader->operands; access < operation_output(reader); access++) {
            LookaheadRange range = is_from_memory(&plan, access) ? range_of(reader, access) : (LookaheadRange){0};
            int64_t bytes = range.rows * range.bytes;
            if (bytes < SMALLEST_RANGE || bytes > LARGEST_TOTAL - total || plan.count == LOOKAHEAD_RANGES)
                continue;
            plan.readers[plan.count] = reader;
            plan.accesses[plan.count] = access;
            plan.ranges[plan.count++] = range;
            total += bytes;
        }
    }
    plan.pace = MIN(divide_up(total, MAX(blocks, 1)), FASTEST_PACE);
    return plan;
}
