/* The solutions that take any strides: each part is copied to or from a window of the whole. */
#include "kernels/map/map.h"
#include "ops/join/parts.h"

#include <string.h>

/* The elements of the whole that a part covers, in the part's shape. */
static Tensor window_for(const Partition *partition, int index) {
    Tensor window = partition->parts[index];
    bool lacks_axis = window.rank < partition->whole->rank;
    for (int axis = 0; axis < window.rank; axis++)
        window.strides[axis] = partition->whole->strides[axis + (lacks_axis && axis >= partition->axis)];
    return window;
}

/* The address of the window that starts this far along the axis. */
static void *window_data(const Partition *partition, int64_t start) {
    const Tensor *whole = partition->whole;
    return (char *)whole->data + start * whole->strides[partition->axis] * dtype_size(whole->dtype);
}

typedef struct {
    Partition partition;
    const Map **copies; /* per part; NULL for an empty one */
    size_t scratch_offset;
} Copies;

static bool prepare_copies(Plan *plan, G_GNUC_UNUSED GError **error) {
    Copies *state = plan->state = ARENA_NEW(plan->arena, Copies, 1);
    Partition partition = state->partition = partition_of(plan);
    state->copies = ARENA_NEW(plan->arena, const Map *, partition.count);
    size_t scratch_bytes = 0;
    for (int i = 0; i < partition.count; i++) {
        const Tensor window = window_for(&partition, i), *part = &partition.parts[i];
        if (tensor_count(part) == 0)
            continue;
        state->copies[i] = partition.joining ? map_new_copy(plan->arena, &window, part, plan->isa, plan->threads)
                                             : map_new_copy(plan->arena, part, &window, plan->isa, plan->threads);
        scratch_bytes = MAX(scratch_bytes, map_scratch_bytes(state->copies[i]));
    }
    state->scratch_offset = plan_reserve(plan, scratch_bytes);
    return true;
}

static bool execute_copies(const Plan *plan, G_GNUC_UNUSED GError **error) {
    const Copies *state = plan->state;
    const Partition *partition = &state->partition;
    int64_t start = 0;
    for (int i = 0; i < partition->count; start += part_length(partition, i++)) {
        if (!state->copies[i])
            continue;
        void *window = window_data(partition, start), *part = partition->parts[i].data;
        const void *from = partition->joining ? part : window;
        map_run(state->copies[i], partition->joining ? window : part, &from,
                plan_workspace(plan, state->scratch_offset));
    }
    return true;
}

const Solution join_strided = {.name = "strided",
                               .summary = "One strided copy per part, reading views in place",
                               .reads_views = true,
                               .prepare = prepare_copies,
                               .execute = execute_copies};

static bool execute_reference(const Plan *plan, G_GNUC_UNUSED GError **error) {
    Partition partition = partition_of(plan);
    int64_t start = 0, size = dtype_size(partition.whole->dtype);
    for (int i = 0; i < partition.count; start += part_length(&partition, i++)) {
        const Tensor window = window_for(&partition, i), *part = &partition.parts[i];
        for (int64_t index = 0; index < tensor_count(part); index++) {
            char *in_whole = (char *)window_data(&partition, start) + tensor_offset(&window, index) * size;
            char *in_part = (char *)part->data + tensor_offset(part, index) * size;
            memcpy(partition.joining ? in_whole : in_part, partition.joining ? in_part : in_whole, (size_t)size);
        }
    }
    return true;
}

const Solution join_reference = {
    .name = "reference", .summary = "One element at a time", .reads_views = true, .execute = execute_reference};
