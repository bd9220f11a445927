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
    int64_t row[MAP_MAX_RANK], start; /* within the row */
    int64_t first, count;             /* as the sink numbers them */
} Run;

static int64_t run_count(const Drain *drain) {
    return drain->runs_per_row * box_volume(drain->operation.rank, drain->operation.extents);
}

static Run locate_run(const Drain *drain, int64_t position, int64_t number) {
    const Operation *operation = &drain->operation;
    Run run = {.start = number % drain->runs_per_row * LONGEST_RUN};
    number /= drain->runs_per_row;
    for (int axis = 0; axis < operation->rank; number /= operation->extents[axis++])
        run.row[axis] = number % operation->extents[axis];
    run.first = position + run.start + box_offset(0, operation->rank, operation_output(operation)->strides, run.row);
    run.count = MIN(LONGEST_RUN, drain->row_length - run.start);
    return run;
}

bool drain_is_wanted(const Drain *drain, int64_t position) {
    const Sink *sink = drain->operation.sink;
    for (int64_t number = 0; number < run_count(drain); number++) {
        Run run = locate_run(drain, position, number);
        if (sink->wants(sink->context, run.first, run.count))
            return true;
    }
    return false;
}

typedef struct {
    const Drain *drain;
    const void *const *inputs;
    int64_t position;
    int first_worker;
    atomic_bool *is_over;
} Call;

static void hand_over(const void *context, int64_t number, int worker) {
    const Call *call = context;
    const Operation *operation = &call->drain->operation;
    Run run = locate_run(call->drain, call->position, number);
    SinkRun given = {run.first, run.count, .tile = operation->tile};
    for (int i = 0; i < operation->input_count; i++) {
        const Access *input = &operation->operands[i];
        int64_t offset = run.start + box_offset(0, operation->rank, input->strides, run.row);
        given.of[i] = (const char *)call->inputs[i] + offset * dtype_size(input->buffer->dtype);
    }
    if (!*call->is_over && !operation->sink->take(operation->sink->context, call->first_worker + worker, &given))
        *call->is_over = true;
}

void drain_run(const Drain *drain, const void *const *inputs, int64_t position, int worker, atomic_bool *is_over) {
    int64_t count = run_count(drain);
    parallel_for(count > 1 ? drain->threads : 1, count, hand_over, &(Call){drain, inputs, position, worker, is_over});
}
