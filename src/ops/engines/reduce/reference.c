#include "ops/engines/reduce/reference.h"

#include "ops/engines/formula/estimate.h"
#include "ops/engines/map/nest.h"
#include "ops/engines/reduce/tally.h"
#include "platform/parallel.h"

#include <math.h>

enum { TASK_TERMS = 4096 };

typedef struct {
    Tensor *elements; /* one of rank 0 for each input, and one for the combined value */
    Estimate *terms;
} Worker;

struct ReduceReference {
    const ReducePass *pass;
    int64_t kept[MAP_MAX_RANK], reduced[MAP_MAX_RANK]; /* the extents, with 1 on the other kind of axis */
    int64_t result_count, results_per_task;
    bool has_terms;
    Worker *workers;
    int threads;
};

typedef struct {
    const ReduceReference *reference;
    void *output;
    double *magnitudes;
    const void *const *inputs;
} Run;

const ReduceReference *reduce_reference_new(const ReducePass *pass, int threads) {
    Arena *arena = pass->prologue->arena;
    ReduceReference *reference = ARENA_NEW(arena, ReduceReference, 1);
    *reference = (ReduceReference){.pass = pass, .workers = ARENA_NEW(arena, Worker, threads), .threads = threads};
    for (int axis = 0; axis < pass->rank; axis++) {
        reference->kept[axis] = pass->reduced[axis] ? 1 : pass->extents[axis];
        reference->reduced[axis] = pass->reduced[axis] ? pass->extents[axis] : 1;
    }
    int64_t terms = box_volume(pass->rank, reference->reduced);
    reference->has_terms = terms > 0;
    reference->result_count = box_volume(pass->rank, reference->kept);
    reference->results_per_task = divide_up(TASK_TERMS, MAX(terms, 1));
    for (Worker *worker = reference->workers; worker < reference->workers + threads; worker++) {
        worker->elements = ARENA_NEW(arena, Tensor, pass->input_count + 1);
        /* The two extra keep threads off each other's cache lines. */
        worker->terms = ARENA_NEW(arena, Estimate, MAX(pass->prologue->count, pass->epilogue->count) + 2);
        for (int i = 0; i < pass->input_count; i++)
            worker->elements[i].dtype = pass->inputs[i].dtype;
        worker->elements[pass->input_count].dtype = pass->prologue->compute;
    }
    return reference;
}

/* Points at the elements that a formula reads, for one term of one result. */
static void seek(const Run *run, const Worker *worker, const Formula *formula, const int64_t *result,
                 const int64_t *term) {
    const ReducePass *pass = run->reference->pass;
    for (const Term *read = formula->first; read; read = read->next) {
        if (read->kind != TERM_INPUT || read->input == pass->input_count)
            continue;
        const MapOperand *input = &pass->inputs[read->input];
        int64_t offset =
            box_offset(0, pass->rank, input->strides, result) + box_offset(0, pass->rank, input->strides, term);
        worker->elements[read->input].data = (char *)run->inputs[read->input] + offset * dtype_size(input->dtype);
    }
}

static Estimate epilogue_at(const ReducePass *pass, const Worker *worker, Scalar combined) {
    Scalar storage;
    Tensor *element = &worker->elements[pass->input_count];
    element->data = &storage;
    tensor_set(element, 0, combined);
    Estimate result = formula_estimate(pass->epilogue, worker->elements, 0, worker->terms);
    element->data = NULL;
    return result;
}

/* The epilogue inherits as much error as moving the combined value by its own makes it move. */
static Estimate finish(const ReducePass *pass, const Worker *worker, Estimate combined) {
    enum { REACH = 4 }; /* far enough to outweigh rounding */
    Estimate result = epilogue_at(pass, worker, combined.value);
    if (combined.error == 0 || !isfinite(combined.error))
        return (Estimate){result.value, combined.error == 0 ? result.error : INFINITY};
    long double inherited = 0;
    for (int sign = -1; sign <= 1; sign += 2) {
        Scalar moved = epilogue_at(pass, worker, combined.value + sign * REACH * combined.error).value;
        if (moved == result.value || (isnan(cabsl(moved)) && isnan(cabsl(result.value))))
            continue;
        long double change = cabsl(moved - result.value) / REACH;
        inherited = isfinite(change) ? fmaxl(inherited, change) : INFINITY;
    }
    return (Estimate){result.value, result.error + inherited};
}

static Estimate estimate_result(const Run *run, const Worker *worker, const int64_t *result) {
    const ReducePass *pass = run->reference->pass;
    Tally tally = tally_new(pass->combine, pass->prologue->compute);
    int64_t term[MAP_MAX_RANK] = {0};
    for (bool more = run->reference->has_terms; more;
         more = box_advance(0, pass->rank, run->reference->reduced, term)) {
        seek(run, worker, pass->prologue, result, term);
        tally_add(&tally, formula_estimate(pass->prologue, worker->elements, 0, worker->terms));
    }
    seek(run, worker, pass->epilogue, result, term);
    return finish(pass, worker, tally_result(&tally));
}

static void reference_task(const void *context, int64_t task, int worker) {
    const Run *run = context;
    const ReduceReference *reference = run->reference;
    const ReducePass *pass = reference->pass;
    int64_t end = MIN(reference->result_count, (task + 1) * reference->results_per_task);
    for (int64_t index = task * reference->results_per_task; index < end; index++) {
        int64_t position[MAP_MAX_RANK] = {0}, rest = index;
        for (int axis = pass->rank - 1; axis >= 0; rest /= reference->kept[axis--])
            position[axis] = rest % reference->kept[axis];
        Estimate result = estimate_result(run, &reference->workers[worker], position);
        int64_t offset = box_offset(0, pass->rank, pass->output.strides, position);
        dtype_store(pass->output.dtype, run->output, offset,
                    estimate_output(result, pass->epilogue->compute, pass->output.dtype));
        if (run->magnitudes)
            run->magnitudes[offset] = estimate_magnitude(result, pass->epilogue->compute, pass->output.dtype);
    }
}

void reduce_reference_run(const ReduceReference *reference, void *output, double *magnitudes,
                          const void *const *inputs) {
    parallel_for(reference->threads, divide_up(reference->result_count, reference->results_per_task), reference_task,
                 &(Run){reference, output, magnitudes, inputs});
}
