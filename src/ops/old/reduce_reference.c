#include "ops/old/reduce_reference.h"

#include "kernels/map/nest.h"
#include "ops/old/tally.h"
#include "platform/parallel.h"

enum { TASK_TERMS = 4096 };

typedef struct {
    Tensor *elements; /* one of rank 0 for each input, and one with no data for the combined value */
    Outcome *carried; /* by those elements */
    Evaluation evaluation;
} Worker;

struct ReduceReference {
    const ReducePass *pass;
    int64_t kept[MAP_MAX_RANK], reduced[MAP_MAX_RANK]; /* the extents, with 1 on the other kind of axis */
    int64_t result_count, results_per_task;
    bool has_terms;
    DType judged;
    Worker *workers;
    int threads;
};

typedef struct {
    const ReduceReference *reference;
    void *output;
    const void *const *inputs;
    ReduceBounds bounds;
} Run;

const ReduceReference *reduce_reference_new(const ReducePass *pass, DType judged, int threads) {
    Arena *arena = pass->prologue->arena;
    ReduceReference *reference = ARENA_NEW(arena, ReduceReference, 1);
    *reference = (ReduceReference){.pass = pass, .workers = ARENA_NEW(arena, Worker, threads), .threads = threads};
    for (int axis = 0; axis < pass->rank; axis++) {
        reference->kept[axis] = pass->reduced[axis] ? 1 : pass->extents[axis];
        reference->reduced[axis] = pass->reduced[axis] ? pass->extents[axis] : 1;
    }
    int64_t terms = box_volume(pass->rank, reference->reduced);
    reference->has_terms = terms > 0;
    reference->judged = dtype_in(judged, DTYPES_INEXACT) ? judged : pass->prologue->compute;
    reference->result_count = box_volume(pass->rank, reference->kept);
    reference->results_per_task = divide_up(TASK_TERMS, MAX(terms, 1));
    for (Worker *worker = reference->workers; worker < reference->workers + threads; worker++) {
        worker->elements = ARENA_NEW(arena, Tensor, pass->input_count + 1);
        worker->carried = ARENA_NEW(arena, Outcome, pass->input_count + 1);
        /* The two extra keep threads off each other's cache lines. */
        Outcome *room = ARENA_NEW(arena, Outcome, MAX(pass->prologue->count, pass->epilogue->count) + 2);
        worker->evaluation = (Evaluation){worker->elements, room, worker->carried, reference->judged};
        for (int i = 0; i < pass->input_count; i++)
            worker->elements[i].dtype = pass->inputs[i].dtype;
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
        if (run->bounds.input_outcomes && run->bounds.input_outcomes[read->input])
            worker->carried[read->input] = run->bounds.input_outcomes[read->input][offset];
    }
}

static const Outcome *estimate_result(const Run *run, const Worker *worker, const int64_t *result) {
    const ReducePass *pass = run->reference->pass;
    Tally tally = tally_new(pass->combine, pass->prologue->compute, run->reference->judged);
    int64_t term[MAP_MAX_RANK] = {0};
    for (bool more = run->reference->has_terms; more;
         more = box_advance(0, pass->rank, run->reference->reduced, term)) {
        seek(run, worker, pass->prologue, result, term);
        tally_add(&tally, formula_estimate(pass->prologue, &worker->evaluation, 0));
    }
    seek(run, worker, pass->epilogue, result, term);
    worker->carried[pass->input_count] = pass->finds_index ? (Outcome){.value = tally.chosen} : tally_result(&tally);
    return formula_estimate(pass->epilogue, &worker->evaluation, 0);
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
        const Outcome *result = estimate_result(run, &reference->workers[worker], position);
        int64_t offset = box_offset(0, pass->rank, pass->output.strides, position);
        dtype_store(pass->output.dtype, run->output, offset,
                    estimate_output(result->value, pass->epilogue->compute, pass->output.dtype));
        if (run->bounds.outcomes)
            run->bounds.outcomes[offset] = *result;
        if (run->bounds.leeway)
            estimate_leeway(result, pass->epilogue->compute, pass->output.dtype, run->bounds.leeway, offset);
    }
}

void reduce_reference_run(const ReduceReference *reference, void *output, const void *const *inputs,
                          ReduceBounds bounds) {
    parallel_for(reference->threads, divide_up(reference->result_count, reference->results_per_task), reference_task,
                 &(Run){reference, output, inputs, bounds});
}
