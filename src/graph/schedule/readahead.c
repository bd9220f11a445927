#include "graph/schedule/readahead.h"

#include "kernels/map/nest.h"

enum {
    SMALLEST_RANGE = 2048, /* bytes, here and below */
    LARGEST_TOTAL = 256 << 10,
    FASTEST_PACE = 2048,
    SMALLEST_SOURCE = 1 << 20, /* less is likely to be in a cache */
};

/* 0 unless the tile's elements are dense, and the next tile's are others. */
static int64_t range_bytes(const Operation *reader, const Access *access) {
    int64_t span = 1;
    for (int axis = 0; axis < reader->rank; axis++) {
        if (access->strides[axis] < 0)
            return 0;
        span += access->strides[axis] * (reader->extents[axis] - 1);
    }
    bool moves = access->strides[reader->digits[0].axis] != 0 && access->own_extent == 0;
    return moves && (double)span <= access_elements(reader, access) ? span * dtype_size(access->buffer->dtype) : 0;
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
            int64_t bytes = is_from_memory(&plan, access) ? range_bytes(reader, access) : 0;
            if (bytes < SMALLEST_RANGE || bytes > LARGEST_TOTAL - total || plan.count == LOOKAHEAD_RANGES)
                continue;
            plan.readers[plan.count] = reader;
            plan.accesses[plan.count] = access;
            plan.bytes[plan.count++] = bytes;
            total += bytes;
        }
    }
    plan.pace = MIN(divide_up(total, MAX(blocks, 1)), FASTEST_PACE);
    return plan;
}
