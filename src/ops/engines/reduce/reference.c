#include "ops/engines/reduce/reference.h"

#include "ops/engines/formula/estimate.h"
#include "ops/engines/map/nest.h"
#include "ops/engines/reduce/tally.h"
#include "platform/parallel.h"

#include <math.h>

enum { TASK_TERMS = 4096, REACH = 4 /* far enough to outweigh rounding */ };

typedef struct {
    Tensor *elements;    /* one of rank 0 for each input, and one for the combined value */
    long double *errors; /* of those elements */
    Estimate *terms;
} Worker;

struct ReduceReference {
    const ReducePass *pass;
    int64_t kept[MAP_MAX_RANK], reduced[MAP_MAX_RANK]; /* the extents, with 1 on the other kind of axis */
    int64_t result_count, results_per_task;
    bool has_terms;
    long double reach; /* how many times its error an element is moved, to see what a result inherits */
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
    reference->reach =
        ldexpl(REACH, MAX(0, dtype_traits(pass->prologue->compute)->digits - dtype_traits(judged)->digits));
    reference->result_count = box_volume(pass->rank, reference->kept);
    reference->results_per_task = divide_up(TASK_TERMS, MAX(terms, 1));
    for (Worker *worker = reference->workers; worker < reference->workers + threads; worker++) {
        worker->elements = ARENA_NEW(arena, Tensor, pass->input_count + 1);
        worker->errors = ARENA_NEW(arena, long double, pass->input_count + 1);
        /* The two extra keep threads off each other's cache lines. */
        worker->terms = ARENA_NEW(arena, Estimate, MAX(pass->prologue->count, pass->epilogue->count) + 2);
        for (int i = 0; i < pass->input_count; i++)
            worker->elements[i].dtype = pass->inputs[i].dtype;
        worker->elements[pass->input_count].dtype = reduce_combined_dtype(pass);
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
        if (run->bounds.input_errors && run->bounds.input_errors[read->input])
            worker->errors[read->input] = run->bounds.input_errors[read->input][offset];
    }
}

/* How far `value` moves when one of the elements that it was computed from moves by its error. */
static long double inherited_error(const Run *run, const Worker *worker, const Formula *formula, int input,
                                   Scalar value) {
    static const Scalar directions[] = {1, -1, I, -I};
    Tensor *element = &worker->elements[input];
    long double reach = run->reference->reach, inherited = 0;
    Scalar centre = tensor_get(element, 0), storage;
    void *home = element->data;
    element->data = &storage;
    for (int k = 0; k < (dtype_in(element->dtype, DTYPES_COMPLEX) ? 4 : 2); k++) {
        tensor_set(element, 0, centre + directions[k] * reach * worker->errors[input]);
        Scalar moved = formula_estimate(formula, worker->elements, 0, worker->terms).value;
        if (moved == value || (isnan(cabsl(moved)) && isnan(cabsl(value))))
            continue;
        long double change = cabsl(moved - value) / reach;
        inherited = isfinite(change) ? fmaxl(inherited, change) : INFINITY;
    }
    element->data = home;
    return inherited;
}

static Estimate evaluate(const Run *run, const Worker *worker, const Formula *formula) {
    Estimate result = formula_estimate(formula, worker->elements, 0, worker->terms);
    for (const Term *read = formula->first; read; read = read->next) {
        long double error = read->kind == TERM_INPUT ? worker->errors[read->input] : 0;
        if (error != 0)
            result.error +=
                isfinite(error) ? inherited_error(run, worker, formula, read->input, result.value) : INFINITY;
    }
    return result;
}

static Estimate finish(const Run *run, const Worker *worker, Estimate combined) {
    const ReducePass *pass = run->reference->pass;
    Scalar storage;
    Tensor *element = &worker->elements[pass->input_count];
    element->data = &storage;
    tensor_set(element, 0, combined.value);
    worker->errors[pass->input_count] = combined.error;
    Estimate result = evaluate(run, worker, pass->epilogue);
    element->data = NULL;
    return result;
}

static Estimate estimate_result(const Run *run, const Worker *worker, const int64_t *result) {
    const ReducePass *pass = run->reference->pass;
    Tally tally = tally_new(pass->combine, pass->prologue->compute);
    int64_t term[MAP_MAX_RANK] = {0};
    for (bool more = run->reference->has_terms; more;
         more = box_advance(0, pass->rank, run->reference->reduced, term)) {
        seek(run, worker, pass->prologue, result, term);
        tally_add(&tally, evaluate(run, worker, pass->prologue));
    }
    seek(run, worker, pass->epilogue, result, term);
    return finish(run, worker, pass->finds_index ? (Estimate){tally.chosen, 0} : tally_result(&tally));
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
        if (run->bounds.errors)
            run->bounds.errors[offset] = result.error;
        if (run->bounds.magnitudes)
            run->bounds.magnitudes[offset] = estimate_magnitude(result, pass->epilogue->compute, pass->output.dtype);
    }
}

void reduce_reference_run(const ReduceReference *reference, void *output, const void *const *inputs,
                          ReduceBounds bounds) {
    parallel_for(reference->threads, divide_up(reference->result_count, reference->results_per_task), reference_task,
                 &(Run){reference, output, inputs, bounds});
}
