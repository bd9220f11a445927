#include "graph/schedule/drain.h"

#include "kernels/map/nest.h"
#include "platform/parallel.h"

enum { LONGEST_RUN = 64 << 10 }; /* elements */

struct Drain {
    Operation operation; /* with extent 1 along the axes that make up a row */
    int64_t row_length, runs_per_row;
    int threads;
};

static bool continues_row(const Drain *drain, int axis) {
    bool continues = drain->operation.extents[axis] > 1;
    for (int i = 0; i < drain->operation.operand_count; i++)
        continues &= drain->operation.operands[i].strides[axis] == drain->row_length;
    return continues;
}

const Drain *drain_new(Arena *arena, const Operation *operation, int threads) {
    Drain *drain = arena_copy(arena, &(Drain){*operation, 1, 1, threads}, sizeof *drain);
    for (int turn = 0; turn < operation->rank; turn++) {
        for (int axis = 0; axis < operation->rank; axis++) {
            if (continues_row(drain, axis)) {
                drain->row_length *= operation->extents[axis];
                drain->operation.extents[axis] = 1;
            }
        }
    }
    drain->runs_per_row = divide_up(drain->row_length, LONGEST_RUN);
    return drain;
}

typedef struct {
    const Drain *drain;
    const void *const *inputs;
    int64_t position;
    int first_worker;
    atomic_bool *is_full;
} Call;

static void hand_over(const void *context, int64_t number, int worker) {
    const Call *call = context;
    const Operation *operation = &call->drain->operation;
    int64_t start = number % call->drain->runs_per_row * LONGEST_RUN, row[MAP_MAX_RANK];
    number /= call->drain->runs_per_row;
    for (int axis = 0; axis < operation->rank; number /= operation->extents[axis++])
        row[axis] = number % operation->extents[axis];
    const void *runs[SINK_MAX_RESULTS];
    for (int i = 0; i < operation->input_count; i++) {
        const Access *input = &operation->operands[i];
        runs[i] = (const char *)call->inputs[i] +
                  (start + box_offset(0, operation->rank, input->strides, row)) * dtype_size(input->buffer->dtype);
    }
    int64_t first = call->position + start + box_offset(0, operation->rank, operation_output(operation)->strides, row);
    if (!operation->sink->take(operation->sink->context, call->first_worker + worker, first,
                               MIN(LONGEST_RUN, call->drain->row_length - start), runs))
        *call->is_full = true;
}

void drain_run(const Drain *drain, const void *const *inputs, int64_t position, int worker, atomic_bool *is_full) {
    int64_t count = drain->runs_per_row * box_volume(drain->operation.rank, drain->operation.extents);
    parallel_for(count > 1 ? drain->threads : 1, count, hand_over, &(Call){drain, inputs, position, worker, is_full});
}
