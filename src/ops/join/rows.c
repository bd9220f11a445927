/* Row-major operands are matrices with the same rows, whose columns start at the joined axis. Tasks cut the whole, so
 * it is passed over once, and shared evenly, whatever the number and sizes of the parts. */
#include "kernels/map/move.h"
#include "ops/join/parts.h"
#include "platform/parallel.h"

enum {
    TASK_BYTES = 32 << 10,
    THREADED_BYTES = 384 << 10,
    STREAMED_ROW_BYTES = 16 * CACHE_LINE,
};

typedef struct {
    Partition partition;
    const MoveKernels *move;
    int64_t *starts; /* each part's first column, and then the whole's width */
    int64_t rows, element_size;
    int64_t task_rows, task_columns, tasks_across;
    int threads;
    bool streams;
} Joining;

static void copy_rows(const Joining *state, char *to, int64_t to_row, const char *from, int64_t from_row, int64_t rows,
                      int64_t columns) {
    int64_t size = state->element_size, bytes = columns * size;
    if (!state->streams || bytes < STREAMED_ROW_BYTES) {
        state->move->copy_plane(to, from, &(Plane){rows, columns, to_row, 1, from_row, 1});
        return;
    }
    for (int64_t row = 0; row < rows; row++)
        state->move->stream(to + row * to_row * size, from + row * from_row * size, (size_t)bytes);
}

/* The part that holds this column. */
static int part_at(const Joining *state, int64_t column) {
    int low = 0, high = state->partition.count;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        *(state->starts[middle] <= column ? &low : &high) = middle;
    }
    return low;
}

static void copy_task(const void *context, int64_t task, G_GNUC_UNUSED int worker) {
    const Joining *state = context;
    const Partition *partition = &state->partition;
    int64_t width = state->starts[partition->count], size = state->element_size;
    int64_t row = task / state->tasks_across * state->task_rows, rows = MIN(state->task_rows, state->rows - row);
    int64_t column = task % state->tasks_across * state->task_columns, end = MIN(width, column + state->task_columns);
    for (int i = part_at(state, column); column < end; column = state->starts[++i]) {
        int64_t part_width = state->starts[i + 1] - state->starts[i], columns = MIN(end, state->starts[i + 1]) - column;
        if (columns == 0)
            continue;
        char *in_whole = (char *)partition->whole->data + (row * width + column) * size;
        char *in_part = (char *)partition->parts[i].data + (row * part_width + column - state->starts[i]) * size;
        if (partition->joining)
            copy_rows(state, in_whole, width, in_part, part_width, rows, columns);
        else
            copy_rows(state, in_part, part_width, in_whole, width, rows, columns);
    }
    if (state->streams)
        state->move->fence();
}

static bool prepare(Plan *plan, G_GNUC_UNUSED GError **error) {
    Joining *state = plan->state = ARENA_NEW(plan->arena, Joining, 1);
    Partition partition = state->partition = partition_of(plan);
    const Tensor *whole = partition.whole;
    if (tensor_count(whole) == 0)
        return true;
    state->starts = ARENA_NEW(plan->arena, int64_t, partition.count + 1);
    for (int i = 0; i < partition.count; i++)
        state->starts[i + 1] = state->starts[i] + part_length(&partition, i) * whole->strides[partition.axis];
    int64_t width = state->starts[partition.count];
    state->move = move_kernels(whole->dtype, plan->isa);
    state->rows = tensor_count(whole) / width;
    state->element_size = dtype_size(whole->dtype);
    /* A task takes a cache line or more from each part, where the parts are narrow. */
    int64_t task = TASK_BYTES / state->element_size;
    int64_t least_rows = MIN(state->rows, divide_up(CACHE_LINE / state->element_size * partition.count, width));
    state->task_columns = MIN(width, task / MIN(least_rows, task));
    state->task_rows = task / state->task_columns;
    state->tasks_across = divide_up(width, state->task_columns);
    state->threads = tensor_bytes(whole) >= THREADED_BYTES ? plan->threads : 1;
    state->streams = tensor_bytes(whole) >= STREAMED_BYTES / 2;
    return true;
}

static bool execute(const Plan *plan, G_GNUC_UNUSED GError **error) {
    const Joining *state = plan->state;
    if (state->rows > 0)
        parallel_for(state->threads, divide_up(state->rows, state->task_rows) * state->tasks_across, copy_task, state);
    return true;
}

static bool has_no_view(const Plan *plan) {
    for (int i = 0; i < plan->problem->input_count; i++)
        if (!tensor_is_row_major(&plan->inputs[i]))
            return false;
    return true;
}

const Solution join_rows = {.name = "rows",
                            .summary = "Copies whole rows, in one pass over the joined tensor",
                            .worthwhile = has_no_view,
                            .prepare = prepare,
                            .execute = execute};
